package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os/signal"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/safetext"
	"github.com/ruleprobe/ruleprobe/traces/record"
)

func newRecordCommand() *cobra.Command {
	var options record.Options
	var listen, check string
	cmd := &cobra.Command{
		Use:   "record --out DIR [-- COMMAND...]",
		Short: "Record an agent's calls exactly, with no change to it",
		Long: `Start COMMAND with its providers' addresses pointing at a proxy on this machine, save a trace for each conversation,
and exit with its code. Without a COMMAND, pass calls on to --upstream until Ctrl-C.`,
		Example: `  ruleprobe record --out logs -- claude -p "Fix the cart"
  ruleprobe record --out logs --task cart --scaffold v2 --check "go test ./..." -- python agent.py
  ruleprobe record --out logs --upstream https://api.openai.com/v1 --listen 127.0.0.1:8090`,
		Args: func(cmd *cobra.Command, words []string) error {
			if len(words) == 0 && options.Upstream == "" {
				return errors.New("give the agent's command after --, or else --upstream")
			}
			if len(words) == 0 && check != "" {
				return errors.New("--check runs when the agent ends, so it needs the agent's command after --")
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&options.Out, "out", "", "the `folder` to add the recording to")
	flags.StringVar(&options.Task, "task", "", "the task's `id`, by which runs are paired")
	flags.StringVar(&options.Scaffold, "scaffold", "", "a `name` for this version of the agent")
	flags.StringVar(&check, "check", "", "a shell `command` to run afterwards; exit 0 is the task's success")
	flags.StringVar(&options.Upstream, "upstream", "", "the base `URL` that all calls go to, in place of each provider's own")
	flags.StringVar(&listen, "listen", "", "the proxy's `address`, such as 127.0.0.1:8090; by default a free port")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.RunE = func(cmd *cobra.Command, words []string) (err error) {
		if options.Port, err = loopbackPort(cmp.Or(listen, "127.0.0.1:0")); err != nil {
			return err
		}
		options.Warn = func(err error) {
			fmt.Fprintln(cmd.ErrOrStderr(), "\nruleprobe: CALLS ARE NOT BEING RECORDED, but the agent can go on:", safetext.Line(err.Error()))
		}
		if len(words) == 0 {
			return recordUntilInterrupted(cmd, options)
		}
		return recordAgent(cmd, options, words, check)
	}
	return cmd
}

func loopbackPort(address string) (int, error) {
	host, digits, _ := net.SplitHostPort(address)
	port, err := strconv.Atoi(digits)
	if err != nil || !slices.Contains([]string{"127.0.0.1", "localhost"}, host) {
		return 0, mistake.New("--listen must be 127.0.0.1:PORT, not %q: the proxy serves only this machine", address)
	}
	return port, nil
}

func recordUntilInterrupted(cmd *cobra.Command, options record.Options) error {
	signals := takeSignals()
	proxy, err := record.Start(options)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), proxy.URL())
	fmt.Fprintln(cmd.ErrOrStderr(), "Give the agent that address as its base URL. Ctrl-C stops the recording.")
	<-signals
	signal.Stop(signals)
	summary, err := proxy.Close(nil)
	printRecorded(cmd, options.Out, summary, nil)
	if err == nil && summary.Unsaved > 0 {
		return exitError{code: exitFailed}
	}
	return err
}

func recordAgent(cmd *cobra.Command, options record.Options, words []string, check string) error {
	signals := takeSignals()
	proxy, err := record.Start(options)
	if err != nil {
		return err
	}
	agent, err := proxy.Command(cmd.Context(), words)
	code, stopped := 0, false
	if err == nil {
		code, stopped, err = runInForeground(agent, signals)
	}
	if err != nil {
		_, _ = proxy.Close(nil) // It has nothing to save.
		return mistake.New("the agent cannot be started: %w", err)
	}
	var success *bool
	if _ = proxy.Stop(); check != "" && !stopped { // Close gives the error again.
		if success, err = runCheck(check, signals); err != nil {
			warn(cmd, "the task's success is not known, since --check "+err.Error())
		}
	}
	signal.Stop(signals)
	summary, err := proxy.Close(success)
	if printRecorded(cmd, options.Out, summary, success); err != nil {
		warn(cmd, "THE RECORDING IS NOT WHOLE: "+err.Error())
	}
	if code != 0 {
		return exitError{code: code}
	}
	return nil
}
