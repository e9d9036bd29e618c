package v1alpha1

//go:generate go tool controller-gen object crd paths=. output:crd:artifacts:config=../../config/crd/bases
