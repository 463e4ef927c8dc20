title: sslkit
author: the sslkit developers
copyright: "2027"
exclude_patterns: [".*", benchmarks, data, dist, sslkit, tests]

execute:
  execute_notebooks: "off"  # book/_ext/bookbuild runs them, through papermill
  stderr_output: warn

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

bibtex_bibfiles: [book/references.bib]

latex:
  use_jupyterbook_latex: false

sphinx:
  local_extensions:
    bookbuild: book/_ext
  recursive_update: true
  config:
    # In full, to leave out sphinx-thebe, whose script is included twice and throws on every page.
    extensions:
      [sphinx_togglebutton, sphinx_copybutton, myst_nb, jupyter_book, sphinx_comments,
       sphinx_external_toc, sphinx_design, sphinx_book_theme, sphinx_proof, sphinxcontrib.bibtex,
       sphinx.ext.autodoc, sphinx.ext.autosummary, sphinx.ext.napoleon, sphinx.ext.mathjax,
       sphinx-mathjax-offline, bookbuild]
    language: en
    autodoc_default_options: {exclude-members: set_score_request}
    autodoc_member_order: bysource
    autodoc_typehints: none
    autosummary_generate: false
    napoleon_google_docstring: false
    napoleon_use_ivar: true
    strip_signature_backslash: true  # or label_weights_ loses its last underscore
    copybutton_exclude: ".linenos, .gp, .go"
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    myst_dmath_double_inline: true
    myst_heading_anchors: 3
    nb_merge_streams: true
    html_static_path: [book/_static]
    html_css_files: [book.css, items.css, figures.css]
    html_js_files: [[book.js, {defer: defer}]]
    html_use_index: false
    html_theme_options:
      navbar_persistent: []  # or the search box doubles and the sidebar buttons go dead
    # A new version of any of these runs every notebook again. The provenance page lists them.
    notebook_packages:
      [sslkit, numpy, scipy, scikit-learn, numba, joblib, pandas, matplotlib, pillow, h5py,
       openpyxl, cvxpy, clarabel, mpmath, papermill, ipykernel, myst-nb, jupyter-book]
    # Folders that one notebook depends on, beside the package and the data.
    notebook_reads: {your-data: [benchmarks/record], performance: [benchmarks]}
    # Two notebooks run at a time. These start first, so that no long one is left for the end.
    notebook_longest_first:
      [sanfsp-faces, robust-results, sanfsp-ablation, glr-mcc-faces, glr-mcc-tables, sanfsp-objects]
