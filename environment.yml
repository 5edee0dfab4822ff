# conda env create -f environment.yml
# conda-forge brings Pango, so WeasyPrint works on Windows and macOS too, and a native pandoc.
name: reportgen
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pandoc>=3.8
  - pango
  - pip
  - pip:
      - .
