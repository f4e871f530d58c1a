"""A PyTorch network as plain C++ or NumPy. It is lowered once, to a `Program`, and a writer prints that."""
