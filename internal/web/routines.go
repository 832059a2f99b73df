package web

import "net/http"

func (s *Server) routineRoutes(*http.ServeMux) {}
