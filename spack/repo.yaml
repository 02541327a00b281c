repo:
  namespace: minimove
