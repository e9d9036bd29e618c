package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

// clusterFlags are those of a command that works on a cluster. They are kubectl's.
type clusterFlags struct {
	kubectl *genericclioptions.ConfigFlags
}

// cluster is a connection, and the namespace that was chosen.
type cluster struct {
	client.Client
	config    *rest.Config
	namespace string
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.kubectl = genericclioptions.NewConfigFlags(true)
	flags := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	f.kubectl.AddFlags(flags)
	// All of them work; the help shows the three that most people use.
	flags.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"namespace", "context", "kubeconfig"}, flag.Name)
	})
	cmd.Flags().AddFlagSet(flags)
}

func (f *clusterFlags) connect(cmd *cobra.Command) (*cluster, error) {
	loader := f.kubectl.ToRawKubeConfigLoader()
	if raw, err := loader.RawConfig(); err == nil && len(raw.Clusters) == 0 && *f.kubectl.APIServer == "" && os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		return nil, invalidInput{errors.New("no cluster is configured: set KUBECONFIG, or start one with dp dev and source its env file")}
	}
	config, err := f.kubectl.ToRESTConfig()
	if err != nil {
		return nil, invalidInput{fmt.Errorf("reading the kubeconfig: %w", err)}
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, invalidInput{err}
	}
	config.QPS = -1
	config.WarningHandler = rest.NewWarningWriter(cmd.ErrOrStderr(), rest.WarningWriterOptions{Deduplicate: true})
	c, err := client.New(config, client.Options{Scheme: controller.Scheme, FieldOwner: lifecycle.FieldManager})
	return &cluster{Client: c, config: config, namespace: namespace}, err
}
