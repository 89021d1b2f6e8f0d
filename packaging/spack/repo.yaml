repo:
  namespace: ferry
