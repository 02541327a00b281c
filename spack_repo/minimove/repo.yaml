repo:
  namespace: minimove
  api: v2.0
