package report

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/tfblame/tfblame/internal/live"
)

// tab drives one HTML report in Chromium.
type tab struct {
	*testing.T
	ctx context.Context // chromedp keeps the browser in a context.
}

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	binary, err := exec.LookPath("chromium")
	live.SkipOn(t, err)
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(binary),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, cancelTimeout := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancelTimeout)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, flags...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}

// open shows a report on a laptop's screen.
func open(ctx context.Context, t *testing.T, r *Report) tab {
	t.Helper()
	return openSized(ctx, t, r, 1280, 800)
}

func openSized(ctx context.Context, t *testing.T, r *Report, width, height int64) tab {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(render(t, r, Options{Format: FormatHTML, LinkBase: "https://example.com/r"})), 0o600); err != nil {
		t.Fatal(err)
	}
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(width, height), chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String()))
	// The script sets the class as its last step, so this shows that it ran to its end.
	b.wantCount(".scripted", 1)
	return b
}

// box is an expression for where an element is, from the top left of the window.
func box(selector string) string {
	return fmt.Sprintf("document.querySelector(%q).getBoundingClientRect()", selector)
}

func (b tab) holds(expression string) { b.Helper(); b.want(expression, "true") }

// reopen loads the page afresh from its present URL. A reload could overtake the page's last change to that.
func (b tab) reopen() {
	b.Helper()
	link := b.eval("location.href")
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
}

func (b tab) search(text string) { b.Helper(); b.eval(fmt.Sprintf("search(%q)", text)) }

func (b tab) wantNoText(selector, part string) {
	b.Helper()
	b.holds(fmt.Sprintf("!document.querySelector(%q).textContent.includes(%q)", selector, part))
}

func (b tab) emulateMedia(media string) {
	b.Helper()
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media}); err != nil {
		b.Fatal(err)
	}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) click(selector string) { b.Helper(); b.do(chromedp.Click(chromedp.CSS(selector))) }

func (b tab) press(keys ...string) { b.Helper(); b.do(chromedp.KeyEvent(strings.Join(keys, ""))) }

func (b tab) eval(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.Fatal(err)
	}
	return value
}

func (b tab) want(expression, want string) {
	b.Helper()
	if got := b.eval(expression); got != want {
		b.Errorf("%s = %s, want %s", expression, got, want)
	}
}

func (b tab) wantCount(selector string, want int) {
	b.Helper()
	b.want(fmt.Sprintf("document.querySelectorAll(%q).length", selector), fmt.Sprint(want))
}

func (b tab) wantText(selector string, parts ...string) {
	b.Helper()
	text := b.eval(fmt.Sprintf("document.querySelector(%q).textContent", selector))
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.Errorf("%s lacks %q: %.600s", selector, part, text)
		}
	}
}
