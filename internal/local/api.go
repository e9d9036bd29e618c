package local

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/datapipelines-dev/datapipelines/internal/apipod"
	"github.com/datapipelines-dev/datapipelines/internal/remote"
)

// APISettings are those of an API on this port of loopback. With 0 the plane picks one.
func APISettings(port uint16) apipod.Settings {
	settings := apipod.DefaultSettings()
	// The token in the folder's env must outlast the plane.
	settings.Address, settings.SessionLifetime = "", 365*24*time.Hour
	if port != 0 {
		settings.Address = onLoopback(int(port))
	}
	return settings
}

func (p *Plane) locateAPI() (err error) {
	if p.API.Address == "" {
		if p.API.Address, err = p.folder.address("api"); err != nil {
			return err
		}
	}
	if p.API.EndpointsAddress, err = p.folder.address("endpoints"); err != nil {
		return err
	}
	p.Settings.APIURL = "http://" + p.API.Address
	// The manager serves this process's metrics.
	p.API.RecordURL, p.API.MetricsAddress = p.Settings.RecordURL, "0"
	p.API.ProbeAddress, err = p.folder.address("api-probes")
	return err
}

// APIConfig authenticates with only the rights that the API pod has in a cluster.
func (p *Plane) APIConfig() (*rest.Config, error) { return p.Config(p.userOf(apiName)) }

// StartAPI runs the API, and waits until it is ready.
func (p *Plane) StartAPI(ctx context.Context) error {
	config, err := p.APIConfig()
	if err != nil {
		return err
	}
	settings, manager := p.API, &p.Settings
	settings.Namespace, settings.Workspaces = manager.Namespace, manager.Workspaces
	settings.Heartbeat, settings.StartTimeout = manager.Heartbeat, manager.StartTimeout
	p.api = startTask(ctx, func(ctx context.Context) error { return apipod.Run(ctx, config, settings) })
	return await(ctx, func(ctx context.Context) error {
		select {
		case <-p.api.ended:
			return permanent{fmt.Errorf("the API ended: %w", p.api.err)}
		default:
			// The probes' port is open before they are served, and stays so if the API fails to start.
			briefly, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			return ready(briefly, settings.ProbeAddress)
		}
	})
}

// Token signs the administrator in to the workspace default.
func (p *Plane) Token(ctx context.Context) (string, error) {
	session, err := remote.SignIn(ctx, remote.Login{Cluster: p.admin, Namespace: metav1.NamespaceDefault})
	if err != nil {
		return "", err
	}
	return session.Session.Token, nil
}
