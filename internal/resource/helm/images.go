package helm

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kube/manifest"
)

// Mirrors maps a registry, or a path in one, to what stands in for it: "quay.io" to "registry.example.com/quay".
type Mirrors map[string]string

// Rewrite points an image at the mirror whose prefix matches most of it, if there is one.
func (m Mirrors) Rewrite(image string) string {
	full, rewritten, longest := withRegistry(image), image, 0
	for prefix, mirror := range m {
		prefix, mirror = strings.TrimSuffix(prefix, "/"), strings.TrimSuffix(mirror, "/")
		if strings.HasPrefix(full, mirror+"/") {
			return image // It has been rewritten already.
		}
		rest, matches := strings.CutPrefix(full, prefix)
		startsTag := strings.Contains(prefix, "/") && strings.IndexAny(rest, ":@") == 0
		if matches && len(prefix) > longest && (rest == "" || rest[0] == '/' || startsTag) {
			rewritten, longest = mirror+rest, len(prefix)
		}
	}
	return rewritten
}

// withRegistry spells out what a container runtime assumes.
func withRegistry(image string) string {
	first, _, hasPath := strings.Cut(image, "/")
	switch {
	case !hasPath:
		return "docker.io/library/" + image
	case !strings.ContainsAny(first, ".:") && first != "localhost":
		return "docker.io/" + image
	}
	return image
}

var imageFlag = regexp.MustCompile(`^(--[a-z0-9-]*-image=)(.+)$`)

// editImages passes each image that an object names through a function. Beside a container's own, those are the
// images that an operator is told to run by a flag such as --collector-image, or by a variable such as RELATED_IMAGE_X.
func editImages(object *unstructured.Unstructured, edit func(image string) string) {
	if kind := manifest.KindOf(object); kind != manifest.CRD {
		editImagesIn(object.Object["spec"], edit)
	}
}

func editImagesIn(value any, edit func(string) string) {
	switch value := value.(type) {
	case map[string]any:
		name, _ := value["name"].(string)
		isImageVariable := strings.HasPrefix(name, "RELATED_IMAGE_") || strings.HasSuffix(name, "_IMAGE")
		for key, member := range value {
			if image, _ := member.(string); image != "" && (key == "image" || key == "value" && isImageVariable) {
				value[key] = edit(image)
			}
			editImagesIn(member, edit)
		}
	case []any:
		for i, item := range value {
			argument, _ := item.(string)
			if flag := imageFlag.FindStringSubmatch(argument); flag != nil {
				value[i] = flag[1] + edit(flag[2])
			}
			editImagesIn(item, edit)
		}
	}
}
