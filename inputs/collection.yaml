# Every matrix in a folder, such as one of SuiteSparse's tarballs, beside the peers:
#   minimove run inputs/collection.yaml --matrices-dir FOLDER --json collection.json
#   scripts/report collection.json -o collection.html
name: collection
cases:
  - function: hybmv
    matrix: {file: ., optional: true}
    variant: [baseline, tuned, kokkos-kernels, vendor]
