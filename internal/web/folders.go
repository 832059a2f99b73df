package web

import "net/http"

func (s *Server) folderRoutes(*http.ServeMux) {}
