package dis
import ("context";"deephavengo/routing/config";"deephavengo/routing/link")
func (s *Server) keepTopics(ctx context.Context, c *config.Config, topics *link.Crew[string]) {}
