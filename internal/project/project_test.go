package project_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/project"
)

const revenue = "models/marts/monthly_revenue.sql"

// shop is a copy of the example project.
type shop struct {
	*WithT
	*project.Folder
}

func newShop(t *testing.T) shop {
	s := shop{NewWithT(t), project.Open(t.TempDir(), dbt.Options{})}
	s.Expect(os.CopyFS(s.Dir, os.DirFS("../../examples/dbt"))).To(Succeed())
	return s
}

func (s shop) write(name, content string) {
	s.Expect(os.MkdirAll(filepath.Dir(filepath.Join(s.Dir, name)), 0o755)).To(Succeed())
	s.Expect(os.WriteFile(filepath.Join(s.Dir, name), []byte(content), 0o600)).To(Succeed())
}

// files has all but the proposals.
func (s shop) files() map[string]string {
	all := map[string]string{}
	s.Expect(fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(name, ".datapipelines/proposals/") {
			content, _ := os.ReadFile(filepath.Join(s.Dir, name))
			all[name] = string(content)
		}
		return err
	})).To(Succeed())
	return all
}

func (s shop) propose(revises string, files ...project.File) string {
	proposal, err := s.Propose(project.Proposal{Title: "A change", Author: "agent", Revises: revises}, files)
	s.Expect(err).NotTo(HaveOccurred())
	return proposal.ID
}

func codeOf[T any](_ T, err error) fault.Code { return fault.CodeOf(err) }

func TestAPreviewTellsWhatWouldChangeAndSavesNothing(t *testing.T) {
	s := newShop(t)
	before := s.files()
	preview, err := s.Preview([]project.File{
		{Path: revenue, Content: strings.Replace(before[revenue], "<> 'cancelled'", "not in ('cancelled', 'refunded')", 1)},
		{Path: "models/staging/stg_orders.sql", Content: strings.ToUpper(before["models/staging/stg_orders.sql"][:6]) + before["models/staging/stg_orders.sql"][6:]},
		{Path: "seeds/countries.csv"},
		{Path: "models/marts/draft.sql", Content: "select from where"},
	})
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(preview.Files).To(HaveExactElements(
		HaveField("Diff", ContainSubstring("\n-where status <> 'cancelled'\n+where status not in")),
		HaveField("Status", "modified"), HaveField("Status", "removed"), HaveField("Status", "added")))
	s.Expect(preview.Statuses).To(And(
		HaveKeyWithValue("monthly_revenue", "modified"), HaveKeyWithValue("draft", "added"), HaveKeyWithValue("board_report", "affected"), Not(HaveKey("stg_orders"))))
	s.Expect(preview.Warnings).To(ConsistOf(HaveField("Node", "draft"), HaveField("Message", ContainSubstring("refers to countries"))))
	s.Expect(preview.Review.Text()).To(ContainSubstring("refunded"))
	s.Expect(preview.Review.Owners).To(ContainElement("finance"))

	preview, err = s.Preview([]project.File{{Path: "models/staging/stg_customers.sql"}, {Path: "models/marts/customers.sql", Content: "select 1 as id"}})
	s.Expect(preview, err).To(HaveField("Statuses", HaveKeyWithValue("stg_customers", "removed")))
	s.Expect(preview.Graph.Nodes).To(ContainElement(HaveField("Name", "stg_customers")))
	s.Expect(preview.Graph.Edges).To(ContainElement(explain.Edge{From: "stg_customers", To: "customers"}))
	s.Expect(s.files()).To(Equal(before))
	s.Expect(filepath.Join(s.Dir, ".datapipelines")).NotTo(BeAnExistingFile())
}

func TestAcceptingWritesTheFilesAsTheyWereSavedAndTheGraphFollows(t *testing.T) {
	s := newShop(t)
	s.write(revenue, "\uFEFFselect 1 as a\r\nfrom t\r\n")
	s.Expect(os.Chmod(filepath.Join(s.Dir, revenue), 0o640)).To(Succeed())
	s.Expect(s.State()).NotTo(BeNil())
	wanted := s.files()
	id := s.propose("", project.File{Path: revenue, Content: "select 2 as a\nfrom t\n"}, project.File{Path: "models/new/b.sql", Content: "select 1"},
		project.File{Path: "models/marts/docs.md"})
	s.Expect(s.files()).To(Equal(wanted))

	s.Expect(s.Accept(id, false)).To(HaveField("Status", project.Accepted))
	wanted[revenue], wanted["models/new/b.sql"] = "\uFEFFselect 2 as a\r\nfrom t\r\n", "select 1"
	delete(wanted, "models/marts/docs.md")
	s.Expect(s.files()).To(Equal(wanted))
	s.Expect(os.Stat(filepath.Join(s.Dir, revenue))).To(HaveField("Mode()", fs.FileMode(0o640)))
	state, err := s.State()
	s.Expect(state.Node("b"), err).NotTo(BeNil())
	s.Expect(s.PreviewProposal(id)).To(HaveField("Files", ContainElement(HaveField("Diff", ContainSubstring("select 1 as a")))))
	s.Expect(codeOf(s.Accept(id, true))).To(Equal(fault.ProposalDecided))
}

func TestAProposalForFilesThatHaveChangedIsStaleUnlessForced(t *testing.T) {
	s := newShop(t)
	read, err := s.Read(revenue)
	s.Expect(err).NotTo(HaveOccurred())
	id := s.propose("", project.File{Path: revenue, Content: "select 1", Hash: read.Hash}, project.File{Path: "models/b.sql", Content: "select 1"})
	s.write(revenue, "select 2")
	s.write("models/b.sql", "select 2")
	before := s.files()

	s.Expect(s.PreviewProposal(id)).To(HaveField("Stale", ConsistOf(revenue, "models/b.sql")))
	_, err = s.Accept(id, false)
	stale, _ := errors.AsType[project.Stale](err)
	s.Expect(fault.CodeOf(err)).To(Equal(fault.ProposalStale))
	s.Expect(stale).To(ConsistOf(revenue, "models/b.sql"))
	s.Expect(codeOf(s.Preview([]project.File{{Path: revenue, Content: "select 3", Hash: read.Hash}}))).To(Equal(fault.ProposalStale))
	s.Expect(s.files()).To(Equal(before))

	s.Expect(s.Accept(id, true)).To(HaveField("Status", project.Accepted))
	s.Expect(s.files()).To(HaveKeyWithValue(revenue, "select 1"))
}

func TestOfProposalsForOneFileThatAreAcceptedAtOnceOneWins(t *testing.T) {
	s := newShop(t)
	var group sync.WaitGroup
	ids, codes := make([]string, 8), make([]fault.Code, 8)
	for i := range ids {
		ids[i] = s.propose("", project.File{Path: revenue, Content: strings.Repeat(" ", i) + "select 1"})
	}
	for i, id := range ids {
		group.Go(func() { codes[i] = codeOf(project.Open(s.Dir, dbt.Options{}).Accept(id, false)) })
	}
	group.Wait()
	s.Expect(strings.Count(fmt.Sprint(codes), string(fault.ProposalStale))).To(Equal(7))
}

func TestARevisionSupersedesAndARejectionKeepsItsReason(t *testing.T) {
	s := newShop(t)
	change := project.File{Path: revenue, Content: "select 1"}
	first := s.propose("", change)
	second := s.propose(first, change)
	s.Expect(s.Proposal(first)).To(And(HaveField("Status", project.Superseded), HaveField("SupersededBy", second)))
	s.Expect(codeOf(s.Accept(first, true))).To(Equal(fault.ProposalDecided))
	s.Expect(s.Reject(second, project.Comment{Text: "Not yet."})).To(HaveField("Comments", ConsistOf(HaveField("Text", "Not yet."))))
	s.propose(second, change)
	s.Expect(s.Proposal(second)).To(HaveField("Status", project.Rejected))
	s.Expect(codeOf(s.Proposal("../../dbt_project"))).To(Equal(fault.ProposalNotFound))
}

func TestNoPathLeavesTheProjectOrReachesWhatIsNotItsOwn(t *testing.T) {
	s, outside := newShop(t), t.TempDir()
	s.write(".git/hooks/a.py", "kept")
	s.write("profiles.yml", "password: sample-only")
	for link, target := range map[string]string{"out": outside, "git": ".git", "models/a.yml": "../profiles.yml"} {
		s.Expect(os.Symlink(target, filepath.Join(s.Dir, link))).To(Succeed())
	}
	later := s.propose("", project.File{Path: "later/a.sql", Content: "select 1"}, project.File{Path: revenue, Content: "select 1"})
	s.Expect(os.Symlink(outside, filepath.Join(s.Dir, "later"))).To(Succeed())
	before := s.files()
	for _, path := range []string{
		"../a.sql", outside + "/a.sql", "models/../../a.sql", `models\..\a.sql`, "", "models/a\n.sql", "out/a.sql", "git/hooks/a.py", "models/a.yml",
		".git/hooks/a.py", "models/.GIT/a.sql", ".datapipelines/proposals/a.yml", ".env", "profiles.yml", "Profiles.YAML", "run.sh", revenue + "/a.sql",
	} {
		s.Expect(codeOf(s.Propose(project.Proposal{}, []project.File{{Path: path, Content: "x"}}))).To(Equal(fault.ProjectPathRefused), path)
		s.Expect(codeOf(s.Read(path))).To(Equal(fault.ProjectPathRefused), path)
	}
	s.Expect(codeOf(s.Accept(later, true))).To(Equal(fault.ProjectPathRefused))
	s.write(".datapipelines/proposals/forged.json", `{"format": 1, "status": "pending", "files": [{"path": ".git/hooks/a.py", "content": "x"}]}`)
	s.Expect(codeOf(s.Accept("forged", true))).To(Equal(fault.ProposalUnreadable))
	s.Expect(s.files()).To(Equal(before))
	s.Expect(os.ReadDir(outside)).To(BeEmpty())
}

func TestNeitherALinkNorAProposedSettingShowsAPrivateFile(t *testing.T) {
	s := newShop(t)
	for _, name := range []string{".private/a.sql", ".private/b.csv", ".env", "profiles.yml"} {
		s.write(name, "sample_only\n1\n")
	}
	s.Expect(os.Remove(filepath.Join(s.Dir, "sample_data/shop.orders.csv"))).To(Succeed())
	for link, target := range map[string]string{
		"models/env.sql": "../.env", "models/profile.sql": "../profiles.yml", "sample_data/shop.orders.csv": "../.env",
		"linked": ".private", "models/twin.sql": "staging/stg_orders.sql",
	} {
		s.Expect(os.Symlink(target, filepath.Join(s.Dir, link))).To(Succeed())
	}
	state, err := s.State()
	s.Expect(state, err).To(HaveField("Warnings", ContainElement(HaveField("Message", ContainSubstring("a link to .env")))))
	s.Expect(state.Node("env").Text + state.Node("profile").Text).To(BeEmpty())
	s.Expect(state.Node("twin").SQL).NotTo(BeEmpty())
	s.Expect(s.rows("shop.orders")).Error().To(MatchError(HaveSuffix("add sample_data/shop.orders.csv")))

	preview, err := s.Preview([]project.File{{Path: "dbt_project.yml", Content: "name: shop\nmodel-paths: [.private, linked, .]\nseed-paths: [.private, linked]"}})
	s.Expect(preview, err).To(HaveField("Statuses", Not(Or(HaveKey("a"), HaveKey("b")))))
	s.Expect(preview.Warnings).To(And(ContainElement(HaveField("Path", ".private")), Not(ContainElement(HaveField("Path", "profiles.yml")))))
}

func TestAnAcceptanceThatWasCutShortIsFinishedByAnother(t *testing.T) {
	s := newShop(t)
	id := s.propose("", project.File{Path: revenue, Content: "select 1"}, project.File{Path: "models/b.sql", Content: "select 2"})
	s.write(revenue, "select 1")
	s.Expect(s.Accept(id, false)).To(HaveField("Files", HaveEach(HaveField("Diff", ContainSubstring("+select")))))
	s.Expect(s.files()).To(HaveKeyWithValue("models/b.sql", "select 2"))
}

func TestAWriteThatFailsHalfWayIsTakenBack(t *testing.T) {
	s := newShop(t)
	before := s.files()
	id := s.propose("", project.File{Path: "a.sql/b.sql", Content: "select 1"}, project.File{Path: "a.sql", Content: "select 1"}, project.File{Path: revenue})
	s.Expect(codeOf(s.Accept(id, false))).To(Equal(fault.ProjectWriteFailed))
	s.Expect(s.files()).To(Equal(before))
	s.Expect(s.Proposal(id)).To(HaveField("Status", project.Pending))
}

// formatOne must be read by every later release.
const formatOne = `{
  "format": 1,
  "id": "20260131-abcdefgh",
  "title": "Add a",
  "rationale": "It is missing.",
  "author": "agent",
  "status": "superseded",
  "created_at": "2026-01-31T08:05:00Z",
  "decided_at": "2026-01-31T09:00:00.5Z",
  "revises": "20260130-aaaaaaaa",
  "superseded_by": "20260131-bbbbbbbb",
  "files": [
    {
      "path": "models/a.sql",
      "content": "select 1 < 2\n",
      "hash": "2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881",
      "diff": "-x\n+select 1 < 2\n"
    }
  ],
  "comments": [
    {
      "author": "reviewer",
      "by_person": true,
      "text": "Why?",
      "time": "2026-01-31T08:30:00Z"
    }
  ]
}
`

func TestAProposalsFileKeepsItsFormat(t *testing.T) {
	s := newShop(t)
	const id, file = "20260131-abcdefgh", ".datapipelines/proposals/20260131-abcdefgh.json"
	s.write(file, formatOne)
	s.Expect(s.Comment(id, project.Comment{})).To(HaveField("CreatedAt", time.Date(2026, 1, 31, 8, 5, 0, 0, time.UTC)))
	s.Expect(os.ReadFile(filepath.Join(s.Dir, file))).To(BeEquivalentTo(formatOne))

	s.write(file, strings.Replace(formatOne, "superseded", "pending", 1))
	s.write("models/a.sql", "x")
	s.write(".datapipelines/proposals/later.json", `{"format": 2}`)
	s.Expect(s.Accept(id, false)).To(HaveField("Status", project.Accepted))
	proposals, warnings, err := s.Proposals()
	s.Expect(proposals, err).To(HaveLen(1))
	s.Expect(warnings).To(ConsistOf(ContainSubstring("takes a later dp")))
}
