package local

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/pki"
)

// Every later release must open a folder whose state is written like this.
func TestTheFirstFormatOfAFolderOpens(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	authority, err := pki.NewAuthority("dp dev")
	g.Expect(err).NotTo(HaveOccurred())
	port, err := freePort(0)
	g.Expect(err).NotTo(HaveOccurred())
	encode := base64.StdEncoding.EncodeToString
	kept := fmt.Sprintf(`{"authority": %q, "authorityKey": %q, "postgresPassword": "sample-only", "ports": {"kube-apiserver": %d}}`,
		encode(authority.Cert), encode(authority.Key), port)
	g.Expect(os.WriteFile(filepath.Join(dir, "state.json"), []byte(kept), 0o600)).To(Succeed())

	f, err := openFolder(t.Context(), dir)
	g.Expect(err).NotTo(HaveOccurred())
	defer f.close()
	g.Expect(f.authority.Pair).To(Equal(authority.Pair))
	g.Expect(f.address("kube-apiserver")).To(Equal(onLoopback(port)))
	g.Expect(os.ReadFile(filepath.Join(dir, "state.json"))).To(MatchJSON(kept))
}

func TestAFolderWithSomeoneElsesFilesIsLeftAlone(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "env"), []byte("mine"), 0o600)).To(Succeed())
	_, err := openFolder(t.Context(), dir)
	g.Expect(err).To(MatchError(ContainSubstring("is not from dp dev")))
	g.Expect(os.ReadFile(filepath.Join(dir, "env"))).To(BeEquivalentTo("mine"))
}
