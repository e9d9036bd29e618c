package local

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/datapipelines-dev/datapipelines/internal/pki"
)

// kubernetesVersion is the one that is downloaded when KUBEBUILDER_ASSETS is not set.
const kubernetesVersion = "1.34.1"

// kubernetes is an API server with its etcd.
type kubernetes struct {
	folder          *folder
	address         string
	etcd, apiServer *process
}

// findAssets returns the folder that has kube-apiserver and etcd.
func findAssets() (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		return filepath.Abs(dir)
	}
	store, err := envtest.SetupEnvtestDefaultBinaryAssetsDirectory()
	if err != nil {
		return "", err
	}
	pattern := filepath.Join(store, kubernetesVersion+"-*", "kube-apiserver")
	if kept, _ := filepath.Glob(pattern); len(kept) > 0 {
		return filepath.Dir(kept[0]), nil
	}
	// envtest downloads only on its way to starting a control plane of its own.
	download := envtest.Environment{
		DownloadBinaryAssets: true, DownloadBinaryAssetsVersion: kubernetesVersion,
		BinaryAssetsDirectory: store, UseExistingCluster: new(false),
	}
	if _, err := download.Start(); err != nil {
		return "", fmt.Errorf("downloading Kubernetes (or set KUBEBUILDER_ASSETS to a folder with kube-apiserver and etcd): %w", err)
	}
	return filepath.Dir(download.ControlPlane.APIServer.Path), download.Stop()
}

func (k *kubernetes) start(ctx context.Context) error {
	assets, err := findAssets()
	if err != nil {
		return err
	}
	f := k.folder
	// One certificate serves both servers, and lets the one in to the other.
	pair, err := f.authority.Issue(pki.Subject{Hosts: []string{loopback, "localhost"}, User: "kube-apiserver"})
	if err != nil {
		return err
	}
	err = errors.Join(f.write("pki/ca.crt", f.Authority), f.write("pki/ca.key", f.AuthorityKey),
		f.write("pki/server.crt", pair.Cert), f.write("pki/server.key", pair.Key))
	if err != nil {
		return err
	}
	etcd, err := k.startEtcd(ctx, assets)
	if err != nil {
		return err
	}
	return k.startAPIServer(ctx, assets, etcd)
}

func (k *kubernetes) startEtcd(ctx context.Context, assets string) (url string, err error) {
	clients, clientsErr := k.folder.address("etcd")
	peers, peersErr := k.folder.address("etcd-peers")
	if err := errors.Join(clientsErr, peersErr); err != nil {
		return "", err
	}
	url = "https://" + clients
	k.etcd, err = k.run(assets, "etcd", "--data-dir=etcd", "--logger=zap", "--log-level=warn",
		"--listen-client-urls="+url, "--advertise-client-urls="+url, "--listen-peer-urls=https://"+peers,
		"--client-cert-auth", "--trusted-ca-file=pki/ca.crt", "--cert-file=pki/server.crt", "--key-file=pki/server.key",
		"--peer-client-cert-auth", "--peer-trusted-ca-file=pki/ca.crt", "--peer-cert-file=pki/server.crt", "--peer-key-file=pki/server.key",
		// A lone member has only itself to wait for.
		"--heartbeat-interval=20", "--election-timeout=100")
	if err != nil {
		return "", err
	}
	return url, k.etcd.await(ctx, func(ctx context.Context) error { return accepts(ctx, clients) })
}

func (k *kubernetes) startAPIServer(ctx context.Context, assets, etcd string) (err error) {
	if k.address, err = k.folder.address("kube-apiserver"); err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(k.address)
	k.apiServer, err = k.run(assets, "kube-apiserver",
		"--bind-address="+loopback, "--advertise-address="+loopback, "--secure-port="+port, "--endpoint-reconciler-type=none",
		"--tls-cert-file=pki/server.crt", "--tls-private-key-file=pki/server.key", "--client-ca-file=pki/ca.crt",
		"--etcd-servers="+etcd, "--etcd-cafile=pki/ca.crt", "--etcd-certfile=pki/server.crt", "--etcd-keyfile=pki/server.key",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=pki/ca.key", "--service-account-signing-key-file=pki/ca.key",
		"--service-cluster-ip-range=10.0.0.0/24", "--authorization-mode=RBAC", "--enable-priority-and-fairness=false",
		// No controller makes the default service accounts that this plugin insists on.
		"--disable-admission-plugins=ServiceAccount",
		// On etcd 3.4 a streaming list can stall for 30 s.
		"--feature-gates=WatchList=false")
	if err != nil {
		return err
	}
	admin, err := k.admin()
	if err != nil {
		return err
	}
	server, err := discovery.NewDiscoveryClientForConfig(admin)
	if err != nil {
		return err
	}
	return k.apiServer.await(ctx, func(ctx context.Context) error {
		return server.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

func (k *kubernetes) run(assets, program string, args ...string) (*process, error) {
	cmd := exec.Command(filepath.Join(assets, program), args...)
	// etcd would take settings from the environment.
	cmd.Dir, cmd.Env = k.folder.dir, []string{}
	return k.folder.spawn(program, cmd, syscall.SIGKILL)
}

func accepts(ctx context.Context, address string) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return connection.Close()
}

func (k *kubernetes) shutDown() {
	// The API server holds no data, and would wait a minute for every open watch.
	if k.apiServer != nil {
		k.apiServer.stop(syscall.SIGKILL)
	}
	if k.etcd != nil {
		k.etcd.stop(syscall.SIGTERM)
	}
}

func (k *kubernetes) admin() (*rest.Config, error) { return k.config("admin", "system:masters") }

func (k *kubernetes) config(user string, groups ...string) (*rest.Config, error) {
	pair, err := k.folder.authority.Issue(pki.Subject{User: user, Groups: groups})
	return &rest.Config{
		Host: "https://" + k.address, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: k.folder.Authority, CertData: pair.Cert, KeyData: pair.Key},
	}, err
}

// Kubeconfig writes out a configuration that Plane.Config made, with a namespace to work in.
func Kubeconfig(config *rest.Config, namespace string) ([]byte, error) {
	const name = "dp-dev"
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	})
}
