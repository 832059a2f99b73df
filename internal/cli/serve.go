package cli

import (
	"context"
	"errors"
	"log/slog"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/server"
	"remit/internal/tools"
	"remit/internal/web"
)

func serveCommand(term *terminal) *cobra.Command {
	command := &cobra.Command{
		Use:   "serve [FOLDER...]",
		Short: "Serve MCP on standard input and output, or over HTTP",
		Long: "Serve MCP on standard input and output. With folders and no configuration, it first\n" +
			"does `remit init`. With a configuration, arguments only narrow what is served.",
		Example: "  remit serve\n  remit serve ~/Downloads --writes off\n  remit serve --http 127.0.0.1:8080",
	}

	options := server.Options{Actor: audit.Client}
	declaration := declarationFlags(command)
	parseEndpoint := endpointFlags(command)
	command.Flags().StringSliceVar(&options.Toolsets, "toolsets", nil,
		"the toolsets to list, in place of the configuration's")
	openBrowser := command.Flags().Bool("open-browser", false,
		"set approval.open_browser in a first configuration, as the bundle does")
	command.RunE = withHome(func(command *cobra.Command, home *app.App, dirs []string) (err error) {
		options.Narrow, err = declaration(dirs)
		if err != nil {
			return err
		}
		options.Narrow.OpenBrowser = *openBrowser
		if err := tools.Catalog(home.Tools).CheckToolsets(options.Toolsets); err != nil {
			return err
		}
		options.Logger, err = newLogger(term, logLevelOf(command), slog.LevelInfo)
		if err != nil {
			return err
		}
		endpoint, err := parseEndpoint(home)
		if err != nil {
			return err
		}
		return serve(command.Context(), term, home, options, endpoint)
	})
	return command
}

// serve serves MCP over HTTP at endpoint or, if that is nil, on standard input and output.
func serve(
	ctx context.Context, term *terminal, home *app.App, options server.Options, endpoint *server.Endpoint,
) error {
	declares := !options.Narrow.Empty() || options.Narrow.OpenBrowser // a bundle may be given its folders on the page
	if declares && !home.Config.Exists() {
		// Two clients may start at once, and then one of them finds it done.
		if _, err := initConfig(home, options.Narrow); err != nil && !home.Config.Exists() {
			return err
		}
		if route, reason := chosenRoute(options.Narrow); route != "" {
			options.Logger.Info("chose Google's route", "route", route, "reason", reason)
		}
		if startsOnREST(home) {
			options.Logger.Warn(restNotice)
		}
	}

	ctx, stop := untilSignalled(ctx)
	signal.Ignore(syscall.SIGPIPE) // a client that goes away must not end a plan

	var routines sync.WaitGroup
	routines.Go(func() { home.Routines(audit.System, options.Narrow).Serve(ctx, options.Logger) })
	defer routines.Wait()
	defer stop() // so that the routines end when the connection does

	reduceGC()
	options.Tools = home.Tools
	options.App = web.NewClientApp(home)
	if endpoint != nil {
		return serveHTTP(ctx, home, server.NewGate(home.Home, options), *endpoint)
	}

	// Only a client that started this process is known to be on the person's machine.
	options.OpenBrowser = func(path string) error { return web.OpenSignedIn(home.Home, path) }
	if options.Narrow.OpenBrowser {
		offerNewFolders(home, options)
	}
	gate := server.NewGate(home.Home, options)
	err := server.New(ctx, gate, version()).ServeStdio(ctx, term.stdin, term.stdout)
	if err != nil && !errors.Is(err, context.Canceled) {
		options.Logger.Error("the connection ended", "error", err)
		return errReported
	}
	return nil
}

// offerNewFolders records the folders that a bundle's settings name, and opens the page on which a person can accept
// those that are new. A failure stops nothing: the server's replies then say what is not served.
func offerNewFolders(home *app.App, options server.Options) {
	waiting, err := home.RequestFolders(options.Narrow)
	if err == nil && len(waiting) > 0 && home.Config.OpensBrowser() {
		err = options.OpenBrowser("/folders")
	}
	if err != nil {
		options.Logger.Warn("the bundle's new folders could not be offered", "error", err)
	}
}
