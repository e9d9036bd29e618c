package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/remote"
)

// clusterFlags are those of a command that works on a cluster. They are kubectl's.
type clusterFlags struct {
	kubectl *genericclioptions.ConfigFlags
	apiURL  string
}

// cluster is a connection, and the namespace that was chosen.
type cluster struct {
	client.Client
	config    *rest.Config
	namespace string
	apiURL    string
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.kubectl = genericclioptions.NewConfigFlags(true)
	flags := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	f.kubectl.AddFlags(flags)
	flags.StringVar(&f.apiURL, "api-url", "", "the API's URL, in place of the one that the installation names")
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
	return &cluster{Client: c, config: config, namespace: namespace, apiURL: f.apiURL}, err
}

// signIn opens a session with the API. A lifetime of "" is the longest that there is.
func (c *cluster) signIn(ctx context.Context, lifetime v1alpha1.Duration) (*remote.Client, error) {
	return remote.SignIn(ctx, remote.Login{Cluster: c, Config: c.config, Namespace: c.namespace, URL: c.apiURL, Lifetime: lifetime})
}

// withAPI calls the API in a session that ends with the call, so that no token is left anywhere.
func (c *cluster) withAPI(ctx context.Context, call func(*remote.Client) error) error {
	api, err := c.signIn(ctx, "")
	if err != nil {
		return err
	}
	defer api.SignOut(ctx)
	return call(api)
}

// onAPI completes a command that works through the API.
func (f *clusterFlags) onAPI(cmd *cobra.Command, run func(cmd *cobra.Command, api *remote.Client, args []string) error) *cobra.Command {
	f.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cluster, err := f.connect(cmd)
		if err != nil {
			return err
		}
		return cluster.withAPI(cmd.Context(), func(api *remote.Client) error { return run(cmd, api, args) })
	}
	return cmd
}
