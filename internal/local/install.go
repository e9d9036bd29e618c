package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/config"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
)

// The names of the pods' service accounts, and of their roles.
const (
	managerName = "datapipelines-manager"
	apiName     = "datapipelines-api"
)

// install applies what the chart would, but for the pods, over what an earlier release installed.
func install(ctx context.Context, c client.Client, settings *controller.Settings) error {
	bindings := []client.Object{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: settings.Namespace}}}
	for _, name := range []string{managerName, apiName} {
		pod := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: settings.Namespace, Name: name}}
		bindings = append(bindings,
			&rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: name}, Subjects: pod, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name}},
			&rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: settings.Namespace, Name: name}, Subjects: pod, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name}},
		)
	}
	for _, object := range bindings {
		if err := client.IgnoreAlreadyExists(c.Create(ctx, object)); err != nil {
			return err
		}
	}

	objects, err := manifests()
	if err != nil {
		return err
	}
	for _, object := range objects {
		switch object.GetKind() {
		case "CustomResourceDefinition", "ClusterRole", "Role":
		case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
			pointAtManager(object, settings)
		default:
			continue
		}
		err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("dp-dev"), client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("installing %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return await(ctx, func(ctx context.Context) error { return served(ctx, c, objects) })
}

func manifests() ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	err := fs.WalkDir(config.Manifests, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := config.Manifests.ReadFile(path)
		for documents := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); err == nil; {
			object := &unstructured.Unstructured{}
			if err = documents.Decode(&object.Object); err == nil {
				objects = append(objects, object)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	return objects, err
}

// pointAtManager has the webhooks called on loopback, since there is no Service.
func pointAtManager(configuration *unstructured.Unstructured, settings *controller.Settings) {
	configuration.SetName(settings.WebhookConfiguration)
	for _, entry := range configuration.Object["webhooks"].([]any) {
		hook := entry.(map[string]any)
		path, _, _ := unstructured.NestedString(hook, "clientConfig", "service", "path")
		hook["clientConfig"] = map[string]any{"url": "https://" + settings.WebhookAddress + path}
	}
}

// served fails until the kind of each CRD among the objects can be listed.
func served(ctx context.Context, c client.Client, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		kind, defines, _ := unstructured.NestedString(object.Object, "spec", "names", "listKind")
		if !defines {
			continue
		}
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
		if err := c.List(ctx, list, client.Limit(1)); err != nil {
			return err
		}
	}
	return nil
}
