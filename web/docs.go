package web

import (
	"net/http"
	"slices"

	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/web/reference"
)

func (s *server) docsRoutes() []Route {
	return []Route{
		public(get("/docs", s.withReference(s.showDocs))),
		public(get("/docs/routes/{route}", s.withReference(s.showRouteDocs))),
		public(get("/docs/schemas/{schema}", s.withReference(s.showSchemaDocs))),
	}
}

func (s *server) withReference(show func(http.ResponseWriter, *http.Request, reference.Document) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		_ = s.authenticate(r) // Only so that someone who is signed in keeps the navigation.
		document, err := reference.Read()
		if err != nil {
			return err
		}
		return show(w, r, document)
	}
}

func (s *server) showDocs(w http.ResponseWriter, r *http.Request, document reference.Document) error {
	return s.render(w, r, http.StatusOK, "API", docsPage(document))
}

func (s *server) showRouteDocs(w http.ResponseWriter, r *http.Request, document reference.Document) error {
	i := slices.IndexFunc(document.Routes, func(route reference.Route) bool { return route.ID == r.PathValue("route") })
	if i < 0 {
		return problem.New(problem.NotFound, "The API has no such route. They are listed at /docs.")
	}
	route := document.Routes[i]
	return s.render(w, r, http.StatusOK, route.Method+" "+route.Path, routeDocsPage(route, document.Curl(route)))
}

func (s *server) showSchemaDocs(w http.ResponseWriter, r *http.Request, document reference.Document) error {
	name := r.PathValue("schema")
	schema, found := document.Schemas[name]
	if !found {
		return problem.New(problem.NotFound, "The API has no such schema. They are listed at /docs.")
	}
	return s.render(w, r, http.StatusOK, name, schemaDocsPage(name, schema, document))
}
