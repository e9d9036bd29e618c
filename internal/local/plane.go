// Package local is a control plane on one machine, kept in a folder: kube-apiserver, etcd and
// PostgreSQL as child processes, and the manager and the API in this one. It listens on loopback only.
package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/apipod"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
)

// Plane is a running control plane. Its methods that start and stop are for one goroutine.
type Plane struct {
	// Settings are the manager's, as of its next start.
	Settings controller.Settings
	// API are the API's, likewise.
	API apipod.Settings

	folder     *folder
	kubernetes *kubernetes
	postgres   *postgres
	admin      client.Client
	manager    *task
	node       *task
	api        *task
}

// Start brings a control plane up in dir, with what it held before, and returns once admission and the
// API work. Of the settings, it replaces those that say where things are, but for an API address that
// is not empty.
func Start(ctx context.Context, dir string, settings controller.Settings, api apipod.Settings) (*Plane, error) {
	f, err := openFolder(ctx, dir)
	if err != nil {
		return nil, err
	}
	// Each workspace has its files in the folder, so none need ask for them.
	settings.Workspaces.Defaults.Pods.Files = true
	p := &Plane{Settings: settings, API: api, folder: f, kubernetes: &kubernetes{folder: f}}
	if err := p.start(ctx); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

func (p *Plane) start(ctx context.Context) (err error) {
	if p.postgres, err = newPostgres(p.folder); err != nil {
		return err
	}
	if err := p.locate(); err != nil {
		return err
	}
	servers, starting := errgroup.WithContext(ctx)
	servers.Go(func() error { return p.postgres.start(starting) })
	servers.Go(func() error { return p.kubernetes.start(starting) })
	if err := servers.Wait(); err != nil {
		return err
	}
	admin, err := p.kubernetes.admin()
	if err != nil {
		return err
	}
	if p.admin, err = client.New(admin, client.Options{Scheme: controller.Scheme}); err != nil {
		return err
	}
	if err := install(ctx, p.admin, &p.Settings); err != nil {
		return err
	}
	kubeconfig, err := Kubeconfig(admin, metav1.NamespaceDefault)
	if err != nil {
		return err
	}
	if err := p.folder.write("kubeconfig", kubeconfig); err != nil {
		return err
	}
	if err := clearPods(ctx, p.admin); err != nil {
		return err
	}
	p.node = startTask(ctx, func(ctx context.Context) error { return runNode(ctx, admin, p.folder) })
	if err := p.StartManager(ctx); err != nil {
		return err
	}
	return p.StartAPI(ctx)
}

func (p *Plane) locate() error {
	s := &p.Settings
	s.RecordURL, s.WebhookHost, s.LeaderElection, s.ExecutorImage = p.postgres.url(), loopback, false, "dp"
	s.ServiceAccounts = append(s.ServiceAccounts, p.userOf(managerName), p.userOf(apiName))
	var errs [4]error
	s.WebhookAddress, errs[0] = p.folder.address("webhooks")
	s.MetricsAddress, errs[1] = p.folder.address("metrics")
	s.ProbeAddress, errs[2] = p.folder.address("probes")
	errs[3] = p.locateAPI()
	return errors.Join(errs[:]...)
}

func (p *Plane) userOf(serviceAccount string) string {
	return "system:serviceaccount:" + p.Settings.Namespace + ":" + serviceAccount
}

// Config authenticates as any user. The group system:masters may do everything.
func (p *Plane) Config(user string, groups ...string) (*rest.Config, error) {
	return p.kubernetes.config(user, groups...)
}

// KubeconfigPath is the file with which kubectl may do everything.
func (p *Plane) KubeconfigPath() string { return p.folder.path("kubeconfig") }

// Publish writes the file env, with a shell export of each variable, and returns its path. The file
// is there only while the plane is up, so a script can wait for it.
func (p *Plane) Publish(variables map[string]string) (path string, err error) {
	var exports []byte
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		exports = fmt.Appendf(exports, "export %s=%s\n", name, shellWord(variables[name]))
	}
	return p.folder.path(envFile), p.folder.write(envFile, exports)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// StartManager runs the manager, with only the rights that it has in a cluster, and waits until
// admission works.
func (p *Plane) StartManager(ctx context.Context) error {
	config, err := p.Config(p.userOf(managerName))
	if err != nil {
		return err
	}
	settings := p.Settings
	p.manager = startTask(ctx, func(ctx context.Context) error { return controller.Run(ctx, config, settings) })
	return await(ctx, func(ctx context.Context) error {
		select {
		case <-p.manager.ended:
			return permanent{fmt.Errorf("the manager ended: %w", p.manager.err)}
		default:
			return p.admits(ctx)
		}
	})
}

// admits fails until the manager is ready and the API server gets an answer from its webhooks.
func (p *Plane) admits(ctx context.Context) error {
	if err := ready(ctx, p.Settings.ProbeAddress); err != nil {
		return fmt.Errorf("the manager: %w", err)
	}
	probe := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Namespace: p.Settings.Namespace, Name: v1alpha1.WorkspaceName}}
	return client.IgnoreAlreadyExists(p.admin.Create(ctx, probe, client.DryRunAll))
}

// ready asks a pod's readiness probe.
func ready(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New("it is not ready")
	}
	return nil
}

// StopManager stops the manager alone. Executors go on.
func (p *Plane) StopManager() { p.manager.stop() }

// StartRecord starts PostgreSQL again after StopRecord.
func (p *Plane) StartRecord(ctx context.Context) error { return p.postgres.start(ctx) }

// StopRecord stops PostgreSQL alone.
func (p *Plane) StopRecord() { p.postgres.shutDown() }

// Wait returns when ctx ends, or with an error when a part of the plane does.
func (p *Plane) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-p.manager.ended:
		return fmt.Errorf("the manager ended: %w", p.manager.err)
	case <-p.api.ended:
		return fmt.Errorf("the API ended: %w", p.api.err)
	case <-p.node.ended:
		return fmt.Errorf("running executors: %w", p.node.err)
	case <-p.postgres.ended:
		return p.postgres.failure()
	case <-p.kubernetes.etcd.ended:
		return p.kubernetes.etcd.failure()
	case <-p.kubernetes.apiServer.ended:
		return p.kubernetes.apiServer.failure()
	}
}

// Stop ends all that the plane started, and gives up its folder.
func (p *Plane) Stop() {
	_ = os.Remove(p.folder.path(envFile))
	p.api.stop()
	p.manager.stop()
	p.node.stop()
	p.kubernetes.shutDown()
	if p.postgres != nil {
		p.postgres.shutDown()
	}
	p.folder.close()
}
