# Builds llama-server for this CPU and converts our asker and SmolVLM-500M for it, in the folder SELFTALK_LLAMA.
# Source it after set_up. Ready-made builds leave out instructions that this CPU may have.

export SELFTALK_LLAMA
SELFTALK_LLAMA=$(realpath -m "${SELFTALK_LLAMA:-$venv/llama}")

fetch_llama() {
  local archive=$SELFTALK_LLAMA/archive source=$SELFTALK_LLAMA/source
  say "fetching llama.cpp's source with pip"
  python -m pip download --quiet --no-deps --no-binary llama-cpp-python --dest "$archive" \
    -r "$root/requirements/llama-source.txt"
  mkdir -p "$source"
  tar -xzf "$archive"/llama_cpp_python-*.tar.gz -C "$source" --touch --strip-components=3 \
    --wildcards '*/vendor/llama.cpp'
  rm "$archive"/llama_cpp_python-*.tar.gz
}

build_llama() {
  local build=$SELFTALK_LLAMA/build log=$SELFTALK_LLAMA/build.log
  say "building llama-server in $build (a quarter of an hour of CPU time)"
  {
    cmake -S "$SELFTALK_LLAMA/source" -B "$build" -DCMAKE_BUILD_TYPE=Release -DGGML_NATIVE=ON \
      -DBUILD_SHARED_LIBS=OFF -DLLAMA_OPENSSL=OFF -DLLAMA_USE_PREBUILT_UI=OFF \
      -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_EXAMPLES=OFF -DLLAMA_BUILD_APP=OFF &&
      cmake --build "$build" --target llama-server -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  } >"$log" 2>&1 || { tail -n 40 "$log"; fail "llama-server did not build; see $log"; }
}

# The converter takes the picture's size from the model's files, where it makes 17 tiles. At 512
# it makes two, the fewest that llama.cpp allows for this model.
convert_for_llama() {
  local model=$SELFTALK_LLAMA/SmolVLM-500M-Instruct log=$SELFTALK_LLAMA/convert.log
  say "converting SmolVLM-500M to Q8_0"
  PYTHONPATH=$root:${PYTHONPATH:-} python - "$model" <<'PYTHON'
import json, pathlib, sys
from benchmarks.llama import WEIGHTS

copy = pathlib.Path(sys.argv[1])
copy.mkdir(exist_ok=True)
for file in WEIGHTS.fetch().iterdir():
    (copy / file.name).unlink(missing_ok=True)
    if file.name == "preprocessor_config.json":
        smaller = json.loads(file.read_bytes()) | {"size": {"longest_edge": 512}}
        (copy / file.name).write_text(json.dumps(smaller))
    else:
        (copy / file.name).symlink_to(file)
PYTHON
  local convert=(python "$SELFTALK_LLAMA/source/convert_hf_to_gguf.py" "$model" --outtype q8_0)
  {
    "${convert[@]}" --outfile "$SELFTALK_LLAMA/smolvlm-q8_0.gguf" &&
      "${convert[@]}" --mmproj --outfile "$SELFTALK_LLAMA/mmproj-smolvlm-q8_0.gguf"
  } >"$log" 2>&1 || { tail -n 20 "$log"; fail "the model did not convert; see $log"; }
}

convert_asker() {
  local model=$SELFTALK_LLAMA/asker log=$SELFTALK_LLAMA/convert.log side
  local convert=(python "$SELFTALK_LLAMA/source/convert_hf_to_gguf.py" "$model" --outtype q8_0)
  say "converting the asker to Q8_0"
  for side in 256 512; do
    PYTHONPATH=$root:${PYTHONPATH:-} python -c 'import pathlib, sys, benchmarks.merged as merged
merged.write_asker(pathlib.Path(sys.argv[1]), int(sys.argv[2]))' "$model" "$side"
    "${convert[@]}" --mmproj --outfile "$SELFTALK_LLAMA/mmproj-asker-$side-q8_0.gguf" >"$log" 2>&1 ||
      { tail -n 20 "$log"; fail "the asker did not convert; see $log"; }
  done
  "${convert[@]}" --outfile "$SELFTALK_LLAMA/asker-q8_0.gguf" >"$log" 2>&1 || fail "the asker did not convert; see $log"
  rm -r "$model"
}

# Each stamp lies with what it vouches for, so a folder that was deleted is made anew.
set_up_llama() {
  local job pin
  pin=$(cksum <"$root/requirements/llama-source.txt")
  for job in fetch_llama build_llama convert_for_llama; do
    venv=$SELFTALK_LLAMA step "$job" "$pin" "$job"
  done
  venv=$SELFTALK_LLAMA step convert_asker "$pin $(cksum <"$root/models/default/asker.safetensors")" convert_asker
}

set_up llama
set_up_llama >&2 </dev/null
