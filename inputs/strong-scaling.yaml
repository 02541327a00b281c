# The same products on any number of ranks. Run it on several numbers, and give all the files to one report:
# docs/ranks.md. Each matrix has about 400 M entries.
name: strong-scaling
defaults:
  function: hybmv
  distributed: true
  variant: [baseline, tuned, vendor]
cases:
  - {name: stencil, matrix: {kind: stencil27, grid: 246}}
  - {name: mesh, matrix: {kind: mesh, rows: 8e6, unknowns: 3}}
