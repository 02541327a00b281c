# The product on ten patterns of real applications, beside its peers, each repeated to about 50 M entries.
#   minimove run patterns.yaml --matrices-dir FOLDER
#   minimove run patterns.yaml --matrices-dir FOLDER --set vectors=8 --set layout=left
#   minimove run patterns.yaml --matrices-dir FOLDER --set matrix.entries=15e6    # for a CPU
#
# The matrices are not part of miniMove: put their files in FOLDER. A case whose file is missing is skipped.
# ship_001 (DNVS), wave (AG-Monien), cage11 (vanHeukelum), cnr-2000 (LAW), G2_circuit (AMD) and Na5 (PARSEC) are in the SuiteSparse
# Matrix Collection, https://sparse.tamu.edu, under CC BY 4.0: T. A. Davis and Y. Hu, ACM TOMS 38(1), 2011. mdual comes with METIS,
# by G. Karypis. cont-300 (H. Mittelmann) and boyd1 (S. Boyd) are the KKT matrices of two Maros-Meszaros problems. road-NE is from
# the 9th DIMACS Challenge.
name: patterns
defaults:
  function: hybmv
  precision: f64_r
  variant: [tuned, kokkos-kernels, vendor]
definitions:
  - &public {entries: 5e7, optional: true}
cases:
  - {name: ship_001, matrix: {file: ship_001.mtx.xz, <<: *public}}
  - {name: wave, matrix: {file: wave.mtx.xz, <<: *public}}
  - {name: mdual, matrix: {file: mdual.mtx.xz, <<: *public}}
  - {name: cage11, matrix: {file: cage11.mtx.xz, <<: *public}}
  - {name: cont-300, matrix: {file: cont-300.mtx.xz, <<: *public}}
  - {name: boyd1, matrix: {file: boyd1.mtx.xz, <<: *public}}
  - {name: cnr-2000, matrix: {file: cnr-2000.mtx.xz, <<: *public}}
  - {name: G2_circuit, matrix: {file: G2_circuit.mtx.xz, <<: *public}}
  - {name: Na5, matrix: {file: Na5.mtx.xz, <<: *public}}
  - {name: road-NE, matrix: {file: road-NE.mtx.xz, <<: *public}}
