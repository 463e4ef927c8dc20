# The book's environment for conda, mamba or Binder:
#   conda env create -f environment.yml && conda activate sslkit && jupyter-book build .
name: sslkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  # conda-forge lags behind the releases that pyproject.toml asks for, so pip installs the libraries.
  - pip:
      - -e .[book]
