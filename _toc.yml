format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: notebooks/foundations
      - file: book/finder
  - caption: "Paper 1: GLR-MCC"
    chapters:
      - file: notebooks/glr-mcc-laplacian
      - file: notebooks/glr-mcc-correntropy
      - file: notebooks/glr-mcc-tables
      - file: notebooks/glr-mcc-faces
  - caption: "Paper 2: SANFSP"
    chapters:
      - file: notebooks/sanfsp-feature-lines
      - file: notebooks/sanfsp-pricing
      - file: notebooks/sanfsp-propagation
      - file: notebooks/sanfsp-extensions
      - file: notebooks/sanfsp-moons
      - file: notebooks/sanfsp-faces
      - file: notebooks/sanfsp-objects
      - file: notebooks/sanfsp-ablation
  - caption: Beyond the papers
    chapters:
      - file: notebooks/robust-method
      - file: notebooks/robust-results
  - caption: Use it
    chapters:
      - file: notebooks/your-data
      - file: book/estimators
      - file: notebooks/your-method
      - file: notebooks/cross-check
      - file: book/reproduce
      - file: book/performance
      - file: book/api
  - caption: Audit
    chapters:
      - file: book/scorecard
      - file: book/errata
      - file: book/assumptions
      - file: book/provenance
  - caption: Reference
    chapters:
      - file: book/notation
      - file: book/bibliography
