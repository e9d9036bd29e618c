package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

const completionTimeout = 3 * time.Second

// complete offers what find gives for a first argument. A shell has no use for an error.
func (f *clusterFlags) complete(find func(context.Context, *cluster) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		cluster, err := f.connect(cmd)
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		words := slices.DeleteFunc(find(ctx, cluster), func(word string) bool { return !strings.HasPrefix(word, typed) })
		slices.Sort(words)
		return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
	}
}

func (f *clusterFlags) completeIDs(families ...v1alpha1.Family) cobra.CompletionFunc {
	return f.complete(func(ctx context.Context, cluster *cluster) (ids []string) {
		for _, family := range families {
			for _, name := range cluster.names(ctx, family.Kind) {
				ids = append(ids, v1alpha1.ID(name))
			}
		}
		return ids
	})
}

func (f *clusterFlags) completeRuns(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return f.complete(func(ctx context.Context, cluster *cluster) []string { return cluster.names(ctx, "Execution") })(cmd, args, typed)
}

func (c *cluster) names(ctx context.Context, kind string) (names []string) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
	_ = c.List(ctx, &list, client.InNamespace(c.namespace))
	for i := range list.Items {
		names = append(names, list.Items[i].Name)
	}
	return names
}
