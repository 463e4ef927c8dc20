# The book's environment for conda, mamba or Binder:
#   conda env create -f environment.yml && conda activate sslkit && jupyter-book build .
name: sslkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  # The package
  - python-duckdb>=1.1
  - h5py>=3.11
  - joblib>=1.4
  - matplotlib-base>=3.8.4
  - numba>=0.60
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2.2
  - pillow>=10.1
  - platformdirs>=3
  - pooch>=1.8
  - requests>=2.31
  - scikit-learn>=1.6
  - scipy>=1.14
  - threadpoolctl>=3.5
  - tqdm>=4.66
  # The book
  - bokeh>=3.6,<4
  - cvxpy>=1.5
  - ipykernel>=6.29
  - ipywidgets>=8
  - jupyter-book>=1.0.4,<2
  - mpmath>=1.3
  - networkx>=3
  - papermill>=2.6
  - pip
  - pip:
      - python-calamine>=0.12
      - -e .[book]
