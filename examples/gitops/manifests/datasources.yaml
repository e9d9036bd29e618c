# The Secret is each cluster's own, and is not in the repository.
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata:
  name: shop
spec:
  dialect: postgres
  urlSecretRef: {name: shop, key: uri}
  writes: never
