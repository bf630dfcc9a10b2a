package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net"
	"slices"
	"sync"

	"cmux/internal/command"
	"cmux/internal/session"
	"cmux/internal/view"
)

// graphical is the port of the graphical client. Nothing listens until it is
// asked for; from then on the keeper holds it, so that open pages outlive a server.
type graphical struct {
	sync.Mutex
	url string
}

func graphicalCommands() []entry {
	return []entry{{command.Spec{
		Method: "gui.open", Target: command.Window, OptionalTarget: true, Hidden: true,
		Params: []command.Param{{Name: "environment", Type: command.Strings}, {Name: "raise", Type: command.Switch}},
	}, (*Server).openGraphical}}
}

// openGraphical answers with the address, and the windows that no page shows yet.
func (s *Server) openGraphical(c *call) (reply, error) {
	if c.params.Has("environment") {
		s.clientEnvironment = c.params.Strings("environment")
	}
	unseen := []session.ID{}
	for _, w := range s.model.Windows {
		i := slices.IndexFunc(s.clients, func(c *client) bool { return c.options.Fixed && c.window == w.ID })
		switch {
		case c.params.Has("window_id") && w != c.Window:
		case i >= 0 && c.params.Bool("raise"):
			s.clients[i].options.Event(view.Event{Kind: view.ShowWindow, Window: w.ID})
		default:
			unseen = append(unseen, w.ID)
		}
	}
	if len(s.model.Windows) == 0 {
		unseen = append(unseen, "") // connecting makes one
	}
	return reply{later: func() (reply, error) {
		url, err := s.graphicalURL(true)
		return reply{data: object{"url": url, "windows": unseen}, text: url}, err
	}}, nil
}

// resumeGraphical takes over the port of the server before this one, if it had one.
func (s *Server) resumeGraphical() {
	if _, err := s.graphicalURL(false); err != nil {
		log.Printf("graphical client: %v", err)
	}
}

func (s *Server) graphicalURL(mayListen bool) (string, error) {
	s.graphical.Lock()
	defer s.graphical.Unlock()
	if s.graphical.url != "" {
		return s.graphical.url, nil
	}
	listener, secret, err := s.host.KeptListener()
	if err != nil || listener == nil && !mayListen {
		return "", err
	}
	if listener == nil {
		tcp, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return "", fmt.Errorf("cannot listen on the loopback interface: %w", err)
		}
		listener, secret = tcp, rand.Text()
		if err := s.host.KeepListener(tcp, secret); err != nil {
			tcp.Close()
			return "", err
		}
	}
	// After a restart that failed, this process must not answer for a stopped server.
	context.AfterFunc(s.ctx, func() { listener.Close() })
	s.graphical.url = s.ServeGraphical(s, listener, secret, &s.requests)
	return s.graphical.url, nil
}
