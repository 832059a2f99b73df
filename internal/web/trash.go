package web

import "net/http"

func (s *Server) trashRoutes(*http.ServeMux) {}
