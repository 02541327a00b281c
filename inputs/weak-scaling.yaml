# Products that grow with the ranks. Run it on several numbers of them, and give all the files to one report:
# docs/ranks.md. On CPU cores, try `--set entries_per_rank=15e6`.
name: weak-scaling
defaults:
  function: hybmv
  distributed: true
  entries_per_rank: 5e7
  variant: [baseline, tuned, vendor]
cases:
  - {name: stencil, matrix: {kind: stencil27}}
  - {name: mesh, matrix: {kind: mesh}}
  - {name: mesh-3dof, matrix: {kind: mesh, unknowns: 3}}
