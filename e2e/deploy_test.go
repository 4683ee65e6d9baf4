package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"gitea-mcp/internal/forgetest"
)

// A manifest is one object that kustomize built.
type manifest struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct{ Name string }
	Data       settings
	Spec       struct{ Template yaml.Node }

	text string
}

type manifests []manifest

type podSpec struct {
	Automount   bool `yaml:"automountServiceAccountToken"`
	GracePeriod int  `yaml:"terminationGracePeriodSeconds"`
	Containers  []struct {
		Command []string
		Env     []struct{ Name, Value string }
		EnvFrom []struct {
			ConfigMap struct{ Name string } `yaml:"configMapRef"`
		} `yaml:"envFrom"`
		Mounts []struct {
			Name string
			Path string `yaml:"mountPath"`
		} `yaml:"volumeMounts"`
		Readiness httpProbe `yaml:"readinessProbe"`
		Liveness  httpProbe `yaml:"livenessProbe"`
		Lifecycle struct {
			PreStop struct{ Sleep struct{ Seconds int } } `yaml:"preStop"`
		}
		Resources struct{ Limits struct{ Memory string } }
	}
	Volumes []struct {
		Name   string
		Secret struct {
			Name string `yaml:"secretName"`
		}
		Projected struct {
			Sources []struct {
				Token struct{ Audience, Path string } `yaml:"serviceAccountToken"`
			}
		}
	}
}

type httpProbe struct {
	Get struct{ Path string } `yaml:"httpGet"`
}

// kustomize builds a folder of deploy/ for a namespace, after uncommenting
// components as an operator would.
func kustomize(t testing.TB, folder, namespace string, components ...string) manifests {
	t.Helper()
	tool, err := forgetest.Tool(t.Context(), "kustomize")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../deploy")); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, folder, "kustomization.yaml")
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	text := string(content)
	for _, component := range components {
		line := "- ../components/" + component + "\n"
		wantAll(t, text, "# "+line)
		text = strings.Replace(text, "# "+line, line, 1)
	}
	placeFile(t, file, text)
	placeFile(t, filepath.Join(dir, "kustomization.yaml"), fmt.Sprintf("{namespace: %s, resources: [%s]}", namespace, folder))

	var built manifests
	decoder := yaml.NewDecoder(strings.NewReader(mustRun(t, exec.CommandContext(t.Context(), tool, "build", dir))))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return built
		} else if err != nil {
			t.Fatal(err)
		}
		m := manifest{text: yamlText(t, &document)}
		if err := document.Decode(&m); err != nil {
			t.Fatal(err)
		}
		built = append(built, m)
	}
}

func placeFile(t testing.TB, file, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func yamlText(t testing.TB, node *yaml.Node) string {
	t.Helper()
	text, err := yaml.Marshal(node)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (ms manifests) find(t testing.TB, kind string) manifest {
	t.Helper()
	for _, m := range ms {
		if m.Kind == kind {
			return m
		}
	}
	t.Fatalf("no %s was built", kind)
	return manifest{}
}

func (m manifest) podSpec(t testing.TB) podSpec {
	t.Helper()
	var template struct{ Spec podSpec }
	if err := m.Spec.Template.Decode(&template); err != nil {
		t.Fatal(err)
	}
	return template.Spec
}

// pod is what a controller would make from the object's template.
func (m manifest) pod(t testing.TB) manifest {
	t.Helper()
	template := strings.Replace(yamlText(t, &m.Spec.Template), "metadata:\n", "metadata:\n    generateName: pod-\n", 1)
	return manifest{APIVersion: "v1", Kind: "Pod", text: template}
}

// create has the API server store the object, unless it has a field that its kind lacks.
func (m manifest) create(t testing.TB, namespace string) error {
	t.Helper()
	group := "/apis/" + m.APIVersion
	if m.APIVersion == "v1" {
		group = "/api/v1"
	}
	var discovery struct {
		Resources []struct {
			Name, Kind string
			Namespaced bool
		}
	}
	if err := cluster.Do(t.Context(), http.MethodGet, group, "", &discovery); err != nil {
		return err
	}
	for _, resource := range discovery.Resources {
		if resource.Kind != m.Kind || strings.Contains(resource.Name, "/") {
			continue
		}
		if resource.Namespaced {
			group += "/namespaces/" + namespace
		}
		return cluster.Do(t.Context(), http.MethodPost, group+"/"+resource.Name+"?fieldValidation=Strict", m.text, nil)
	}
	return fmt.Errorf("%s has no kind %s", m.APIVersion, m.Kind)
}

// apply creates the built-in kinds, and a pod from each template.
func (ms manifests) apply(t testing.TB, namespace string) {
	t.Helper()
	needCluster(t)
	for _, m := range ms {
		if m.Kind == "ExternalSecret" {
			continue
		}
		err := m.create(t, namespace)
		if err == nil && !m.Spec.Template.IsZero() {
			err = m.pod(t).create(t, namespace)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheManifestsPassStrictValidationAtTheRestrictedLevel(t *testing.T) {
	t.Parallel()
	folders, err := os.ReadDir("../deploy/components")
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, folder := range folders {
		all = append(all, folder.Name())
	}
	for name, components := range map[string][]string{"as shipped": nil, "with every component": all} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			namespace := uniqueName()
			built := append(kustomize(t, "production", namespace, components...), kustomize(t, "example-agent", namespace)...)
			built.apply(t, namespace)

			for refusal, edit := range map[string]*strings.Replacer{
				"violates PodSecurity": strings.NewReplacer("allowPrivilegeEscalation: false", "allowPrivilegeEscalation: true"),
				"unknown field":        strings.NewReplacer("readOnlyRootFilesystem", "readOnlyRoot"),
			} {
				control := built.find(t, "Deployment").pod(t)
				control.text = edit.Replace(control.text)
				wantAll(t, fmt.Sprint(control.create(t, namespace)), refusal)
			}
		})
	}
}

// serveDeployment runs the binary with the Deployment's settings and files,
// and points every address among them at loopback.
func serveDeployment(t testing.TB, built manifests) *runningServer {
	t.Helper()
	spec, config, root := built.find(t, "Deployment").podSpec(t), built.find(t, "ConfigMap"), t.TempDir()
	container := spec.Containers[0]
	if name := container.EnvFrom[0].ConfigMap.Name; name != config.Metadata.Name {
		t.Fatalf("the Deployment reads the ConfigMap %s, not %s", name, config.Metadata.Name)
	}
	for _, volume := range spec.Volumes {
		for _, mount := range container.Mounts {
			if mount.Name == volume.Name && volume.Secret.Name == "gitea-mcp" { // as docs/kubernetes.md makes it
				placeFile(t, filepath.Join(root, mount.Path, "forge-token"), site.Bot.Token+"\n")
				placeFile(t, filepath.Join(root, mount.Path, "static-token"), staticToken+"\n")
			}
		}
	}
	env := settings{"GITEA_BASE_URL": "", "GITEA_MCP_DEFAULT_TOKEN": ""} // none of the harness's defaults
	for name, value := range config.Data {
		switch {
		case strings.HasSuffix(name, "_FILE"):
			value = filepath.Join(root, value)
		case name == "GITEA_BASE_URL":
			value = site.URL
		case name == "GITEA_MCP_METRICS_ADDR":
			value = "127.0.0.1:0"
		case name == "K8S_ISSUER_URL":
			if !spec.Automount {
				t.Fatal("the server has no token with which to fetch the cluster's keys")
			}
			env["K8S_TOKEN_FILE"] = newPod(t).tokenFile
			env["K8S_CA_FILE"], value = cluster.CAFile, cluster.URL
		}
		env[name] = value
	}
	srv := serve(t, env)
	for _, probe := range []httpProbe{container.Readiness, container.Liveness} {
		srv.send(t, http.MethodGet, probe.Get.Path, nil, nil).is(t, http.StatusOK, `"ok":true`)
	}
	return srv
}

func TestTheServerWorksWithWhatTheDeploymentGivesIt(t *testing.T) {
	t.Parallel()
	srv := serveDeployment(t, kustomize(t, "production", "gitea-mcp"))
	repo := newRepo(t, forgetest.Commit{Files: forgetest.Files{"a.txt": "deployed\n"}})
	srv.call(t, staticToken, "file_read", arguments{"repo": repo.String(), "path": "a.txt"}).succeeds(t, "deployed")
	srv.listToolsAs(t, site.Alice.Token).is(t, http.StatusUnauthorized)
}

func TestTheExampleAgentGetsInWithItsProjectedToken(t *testing.T) {
	t.Parallel()
	srv := serveDeployment(t, kustomize(t, "production", "gitea-mcp", "pods", "metrics"))
	srv.awaitHealthz(t, `"enabled"`)

	example, root := kustomize(t, "example-agent", "agents"), t.TempDir()
	account, err := cluster.NewServiceAccountIn(t.Context(), "agents", uniqueName())
	if err != nil {
		t.Fatal(err)
	}
	spec := example.find(t, "Job").podSpec(t)
	container, projection := spec.Containers[0], spec.Volumes[0].Projected.Sources[0].Token
	placeFile(t, filepath.Join(root, container.Mounts[0].Path, projection.Path), mintToken(t, account, projection.Audience))

	cmd := exec.CommandContext(t.Context(), container.Command[0], container.Command[1:]...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	for _, variable := range container.Env {
		value := filepath.Join(root, variable.Value)
		if variable.Name == "MCP_URL" {
			value = srv.URL + "/" + path.Base(variable.Value)
		}
		cmd.Env = append(cmd.Env, variable.Name+"="+value)
	}
	wantAll(t, mustRun(t, cmd), "issue_create")
	srv.awaitLog(t, account.Subject)
}

func TestThePodHasRoomForTheCacheAndTimeToStop(t *testing.T) {
	t.Parallel()
	const rerouting, shutdown = 5, 25 // seconds
	built := kustomize(t, "production", "gitea-mcp")
	spec := built.find(t, "Deployment").podSpec(t)
	container := spec.Containers[0]
	if sleep := container.Lifecycle.PreStop.Sleep.Seconds; sleep < rerouting || spec.GracePeriod <= sleep+shutdown {
		t.Errorf("a sleep of %d s in a grace period of %d s cuts calls short", sleep, spec.GracePeriod)
	}
	cache, cacheErr := strconv.Atoi(built.find(t, "ConfigMap").Data["GITEA_MCP_CACHE_MB"])
	limit, limitErr := strconv.Atoi(strings.TrimSuffix(container.Resources.Limits.Memory, "Mi"))
	if err := errors.Join(cacheErr, limitErr); err != nil || limit < cache*3/2+100 {
		t.Errorf("a limit of %d MiB does not fit a cache of %d MB (%v)", limit, cache, err)
	}
}
