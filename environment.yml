# The book's environment for conda, mamba or Binder:
#   conda env create -f environment.yml && conda activate sslkit && jupyter-book build .
name: sslkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  # The package
  - python-duckdb>=2.0
  - h5py>=3.16
  - joblib>=1.6
  - matplotlib-base>=3.11
  - numba>=0.68
  - numpy>=2.5
  - openpyxl>=3.1.5
  - pandas>=3.1
  - pillow>=13.1
  - platformdirs>=4.16
  - pooch>=1.9
  - requests>=2.34
  - scikit-learn>=1.10
  - scipy>=1.18
  - threadpoolctl>=3.8
  - tqdm>=4.70
  # The book
  - bokeh>=3.10,<4
  - cvxpy>=1.10
  - ipykernel>=7.4
  - ipywidgets>=8.1
  - jupyter-book>=1.0.4,<2
  - mpmath>=1.4
  - networkx>=3.7
  - papermill>=2.7
  - pip
  - pip:
      - python-calamine>=0.12
      - -e .[book]
