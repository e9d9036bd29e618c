sources:
  - name: library
    schema: raw
    tables:
      - name: books
        identifier: book
models:
  - name: stocked
    description: The books that there are enough of.
    columns:
      - name: id
        description: The book.
        data_tests: [unique]
  - name: titles
    latest_version: 1
    versions:
      - v: 1
      - v: 2
exposures:
  - name: catalogue
    type: application
    owner: {name: librarian}
    depends_on: ["ref('titles')"]
