# For a GPU or a Jetson with 8 GB. Qwen3.5-2B asks, answers and chats. The default models find the
# things and check them. docs/status.md says what has been run.
format: 2
asker:
  kind: transformers
  hub:
    repo: Qwen/Qwen3.5-2B
    revision: 15852e8c16360a2fea060d615a32b45270f8a8fc
  batch: 5
answerer: asker
chat: asker
checker: default
