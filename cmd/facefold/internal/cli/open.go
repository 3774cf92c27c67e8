package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/inconshreveable/mousetrap"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"facefold/cmd/facefold/internal/tasks"
	"facefold/cmd/facefold/internal/web"
	"facefold/cmd/facefold/internal/workspace"
	"facefold/encoder"
	"facefold/library"
)

func (a *app) openCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "open [PHOTOS]",
		Short: "Browse, rate, cull, name and export a folder of photos in the browser",
		Long: `Open a folder of photos on a page that only this machine can see. Without a folder, the page offers some.

All that you decide there is saved at once in the folder's project, PHOTOS/facefold, and the other
commands then use it. No photo is ever changed or deleted. Ctrl-C stops; the same command resumes.`,
		Example: `  facefold open photos
  facefold open`,
		Args: cobra.MaximumNArgs(1),
	}
	var r workspace.Request
	var page pageFlags
	cmd.Flags().SortFlags = false
	projectFlag(cmd, &r.Options)
	page.add(cmd)
	addPhotoFlags(cmd, &r.Options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.Flags, r.Learn.Settings.Seed = inputFlagsOf(cmd), a.seed
		return a.open(cmd.Context(), r, args, page)
	}
	return cmd
}

func (a *app) open(ctx context.Context, r workspace.Request, folders []string, page pageFlags) error {
	photos, err := r.Options.Photos.Complete()
	switch {
	case err != nil:
		return tasks.AsMisuse(err)
	case photos.Crop == encoder.CropFace:
		return tasks.Misusef("a project's ratings are of whole photos: to rate faces, use facefold rate with --crop face")
	case r.Options.Project != "" && len(folders) == 0:
		return tasks.Misusef("--project goes with a folder of photos")
	}
	if err := photos.CheckDevice(); err != nil {
		return err
	}
	r.Options.Notify = a.runner.SayNotice
	open := func(folder string) (*workspace.Workspace, error) {
		r.Folder = folder
		return workspace.Create(ctx, r)
	}
	var first *workspace.Workspace
	greeting := "Choose a folder of photos at %s\nPress Ctrl-C to stop."
	if len(folders) > 0 {
		if first, err = open(folders[0]); err != nil {
			return err
		}
		greeting = "The photos are at %s\nAll that you decide is saved at once. Press Ctrl-C to stop."
	}
	if r.Options.Project != "" { // it is about this folder alone
		open = nil
	}
	return a.serve(ctx, web.NewApp(first, web.Photos, open), page, func(url string) { a.say(greeting, url) })
}

// serve shows the app until ctx ends, and then closes its workspace.
func (a *app) serve(ctx context.Context, shown *web.App, page pageFlags, greet func(url string)) (err error) {
	defer func() {
		if open := shown.Workspace(); open != nil {
			err = errors.Join(err, open.Close())
		}
	}()
	server, err := page.listen(shown)
	if err != nil {
		return err
	}
	defer server.Close()
	greet(server.URL())
	a.invite(server, page)
	web.YieldToBrowser()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

// inputFlagsOf returns the given flags that say how photos are read, and the seed, for another command to repeat.
func inputFlagsOf(cmd *cobra.Command) (given []string) {
	shared := &cobra.Command{}
	addPhotoFlags(shared, &library.Options{})
	projectFlag(shared, &library.Options{})
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name == "seed" || shared.Flags().Lookup(flag.Name) != nil {
			given = append(given, "--"+flag.Name, flag.Value.String())
		}
	})
	return given
}

// commandLine returns the program's arguments. A double click in Windows, or a folder dropped on it, opens the app.
func commandLine() []string {
	cobra.MousetrapHelpText = ""
	args := os.Args[1:]
	namesNoCommand := len(args) == 0 || len(args) == 1 && filepath.IsAbs(args[0])
	if namesNoCommand && mousetrap.StartedByExplorer() {
		return append([]string{"open"}, args...)
	}
	return args
}
