package web

import "net/http"

func (s *Server) passkeyRoutes(*http.ServeMux) {}
