package web

import "net/http"

func (s *Server) healthRoutes(*http.ServeMux) {}
