"""What every other part stands on: errors, files, caches and signals. It knows nothing of CUDA or of labs."""
