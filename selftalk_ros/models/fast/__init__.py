"""The default models on layers of our own, for inference only.

They read the hub's own checkpoints. transformers is their reference in the tests. It is not used
here because it takes seconds to import, cannot load a layer at a time into int8, and cannot share
one picture among a batch.
"""
