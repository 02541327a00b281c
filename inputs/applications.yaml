# The product on matrices like those of applications, beside its peers, with about 50 M entries each.
#   minimove run applications.yaml --matrices-dir FOLDER
#   minimove run applications.yaml --matrices-dir FOLDER --set matrix.entries=15e6    # for a CPU
#
# The meshes are generated. The seven public matrices are not part of miniMove: put their .mtx files in FOLDER.
# A case whose file is missing is skipped, and the rest run.
#
# Six are in the SuiteSparse Matrix Collection, https://sparse.tamu.edu, under CC BY 4.0: T. A. Davis and Y. Hu,
# "The University of Florida Sparse Matrix Collection", ACM TOMS 38(1), 2011. Each case gives its name there and
# its credit. Download the Matrix Market form, and take NAME.mtx out of the archive.
name: applications
defaults:
  function: hybmv
  precision: f64_r
  variant: [baseline, tuned, kokkos-kernels, vendor]
definitions:
  - &mesh {kind: mesh, entries: 5e7}
  - &public {entries: 5e7, optional: true}
cases:
  - {name: tets-rcm, category: mesh, matrix: *mesh}
  - {name: tets-3dof, category: mesh, matrix: {<<: *mesh, unknowns: 3}}
  - {name: tets-unordered, category: mesh, matrix: {<<: *mesh, order: random}}
  - {name: triangles-rcm, category: mesh, matrix: {<<: *mesh, dimensions: 2}}

  # Sandia/adder_dcop_05, a circuit. Author R. Hoekstra; editor T. Davis.
  - {name: adder_dcop_05, category: public, matrix: {file: adder_dcop_05.mtx, <<: *public}}
  # Grund/bayer10, a chemical process. Author Bayer; editor F. Grund.
  - {name: bayer10, category: public, matrix: {file: bayer10.mtx, <<: *public}}
  # HB/bcspwr10, a power network. Authors B. Dembart and J. Lewis; editors I. Duff, R. Grimes and J. Lewis.
  - {name: bcspwr10, category: public, matrix: {file: bcspwr10.mtx, <<: *public}}
  # HB/bcsstk13, fluid dynamics. Author J. Lewis; editors I. Duff, R. Grimes and J. Lewis.
  - {name: bcsstk13, category: public, matrix: {file: bcsstk13.mtx, <<: *public}}
  # This one is in SPQR/Matrix of https://github.com/DrTimothyAldenDavis/SuiteSparse: the collection's
  # JGD_Groebner/f855_mat9_I, augmented for SPQR's tests by T. Davis. SPQR is GPL-2.0-or-later.
  - {name: Groebner_id2003_aug, category: public, matrix: {file: Groebner_id2003_aug.mtx, <<: *public}}
  # LPnetlib/lp_e226, a linear program. Author M. Saunders; editor D. Gay.
  - {name: lp_e226, category: public, matrix: {file: lp_e226.mtx, <<: *public}}
  # SNAP/wiki-Vote, a directed graph. Authors J. Leskovec, D. Huttenlocher and J. Kleinberg; editor J. Leskovec.
  - {name: wiki-Vote, category: public, matrix: {file: wiki-Vote.mtx, <<: *public}}
