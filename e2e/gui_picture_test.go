package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cmux/e2e/rig"
)

// TestGUIPictures takes the pictures of docs/images, and others to look at, from
// a real session whose terminals print made-up text.
func TestGUIPictures(t *testing.T) {
	dir := os.Getenv("CMUX_PICTURES")
	if dir == "" {
		t.Skip("set CMUX_PICTURES to a folder to take the pictures")
	}
	s := rig.New(t)
	w := stageWindow(s)
	shoot := func(name string) {
		w.Eval(`Promise.allSettled(document.getAnimations().map((a) => a.finished)).then(() => new Promise(requestAnimationFrame))`, nil)
		must(t, os.WriteFile(filepath.Join(dir, name+".png"), w.Screenshot(), 0o644))
	}
	var prefix string
	panel := func(name string) {
		s.Run("ui", name)
		w.Find("dialog[open]", "")
		w.Wait(`!document.querySelector("dialog :is(ul, [role=region]):empty")`)
		shoot(prefix + name)
		w.Press("Escape")
	}
	resize := func(width, height int) {
		w.Resize(width, height, 2)
		w.Wait(`[...document.querySelectorAll(".viewport")].every((v) => Math.abs(v.clientWidth * 2 - v.firstChild.width) < 3)`)
	}

	resize(1360, 820)
	shoot("window")
	for _, name := range []string{"palette", "settings", "notifications", "help", "history", "restore-report"} {
		panel(name)
	}
	s.Run("config", "set", "theme", "light")
	w.Wait(`document.documentElement.style.colorScheme === "light"`)
	s.SendLine(firstSurface(s), "cat ~/glyphs")
	w.WaitText(".reader", "curly")
	w.ClickAt(w.Find(".workspace", "").At(0.5, 0.5), rig.Params{"button": "right"})
	shoot("light")
	w.Press("Escape")

	s.Run("config", "set", "theme", "dark")
	w.Call("Emulation.setTouchEmulationEnabled", rig.Params{"enabled": true}, nil)
	resize(390, 780)
	s.SendLine(firstSurface(s), `printf '\e[2J\e[H'; cat ~/glyphs; echo $((6*7))`)
	w.WaitText(".reader", "\n42")
	shoot("phone")
	prefix = "phone-"
	panel("settings")
	s.Run("ui", "sidebar")
	w.Find("#sidebar", "")
	shoot("phone-sidebar")
}

func stageWindow(s *rig.Session) *rig.Window {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, stagedPage) }))
	s.T.Cleanup(site.Close)
	s.Need("chromium")
	s.WriteFile(s.SettingsFile, `{"theme": "dark"}`)
	s.WriteFile(s.Home+"/.bashrc", `PS1='\[\e[34m\]\W \[\e[35m\]❯\[\e[m\] '`)
	escapes := strings.NewReplacer("<", "\x1b[", ">", "m")
	s.WriteFile(s.Home+"/glyphs", escapes.Replace(stagedGlyphs))
	s.WriteFile(s.Bin+"/git", "#!/bin/sh\ncat <<'END'\n"+escapes.Replace(stagedDiff)+"END\n")
	s.WriteFile(s.Bin+"/make", "#!/bin/sh\ncat <<'END'\n"+escapes.Replace(stagedTests)+"END\n")
	s.Run("start")
	first := readTree(s).Windows[0].Workspaces[0].ID
	var workspaces []string
	for _, project := range [][2]string{{"storefront", "free-shipping"}, {"payments", "retry-webhooks"}, {"search", "main"}, {"handbook", "main"}} {
		s.WriteFile(s.Home+"/src/"+project[0]+"/.git/HEAD", "ref: refs/heads/"+project[1]+"\n")
		out := s.Run("new-workspace", "--name", project[0], "--cwd", s.Home+"/src/"+project[0])
		workspaces = append(workspaces, strings.TrimPrefix(out, "OK "))
	}
	s.Run("close-workspace", "--workspace", first)
	s.Run("select-workspace", "--workspace", workspaces[0])
	main := firstSurface(s)
	page := create(s, "surface.split", map[string]any{"surface_id": main, "direction": "right", "type": "browser", "url": site.URL + "/cart"})
	tests := create(s, "surface.split", map[string]any{"surface_id": page, "direction": "down"})
	helper := create(s, "surface.create", nil)
	s.Run("rename-tab", "--surface", helper, "agent")
	s.MustCall("pane.set_ratio", map[string]any{"path": "1", "ratio": 0.62}, nil)
	s.Run("rename-tab", "--surface", main, "review")
	s.Run("rename-tab", "--surface", tests, "tests")
	s.Run("workspace-action", "--workspace", workspaces[1], "--action", "set-color", "--color", "orange")
	s.Run("workspace-action", "--workspace", workspaces[2], "--action", "set-color", "--color", "green")
	s.Run("set-progress", "0.64", "--label", "Indexing", "--workspace", workspaces[2])

	w := s.OpenWindow()
	w.Resize(1360, 820, 2)
	question := base64.StdEncoding.EncodeToString([]byte("May I run the migration on the test database?"))
	s.SendLine(helper, `printf '\e]7501;state=working\a'; read`)
	s.SendLine(readTree(s).Windows[0].Workspaces[1].Panes[0].Surfaces[0].ID, `printf '\e]7501;state=blocked:msg=`+question+`\a'; read`)
	s.WaitScreen(tests, "❯")
	s.SendLine(main, "git diff")
	s.SendLine(tests, "make test")
	w.WaitText(".reader", "freeFrom", "passed")
	w.WaitText(".tab", "Your cart")
	w.Wait(`!document.querySelector(".toast")`)
	return w
}

const stagedDiff = `<1>diff --git a/src/shipping.ts b/src/shipping.ts<>
<36>@@ -3,14 +3,21 @@<> import { Cart } from "./cart";
 const flatRate = cents(490);
<32>+const freeFrom = cents(7500);<>

 export function shipping(cart: Cart): Money {
<31>-  return flatRate;<>
<32>+  if (cart.isEmpty()) return cents(0);<>
<32>+  return cart.reaches(freeFrom) ? cents(0) : flatRate;<>
 }

<32>+/** What is left to spend before shipping is free. */<>
<32>+export function toFreeShipping(cart: Cart): Money {<>
<32>+  return max(cents(0), freeFrom - cart.total);<>
<32>+}<>

<1>diff --git a/src/summary.ts b/src/summary.ts<>
<36>@@ -18,7 +18,11 @@<> export function summary(cart: Cart) {
   const lines = cart.items.map(line);
<31>-  lines.push(row("Shipping", flatRate));<>
<32>+  const left = toFreeShipping(cart);<>
<32>+  if (left) {<>
<32>+    lines.push(meter(cart.total, left));<>
<32>+  }<>
<32>+  lines.push(row("Shipping", shipping(cart)));<>
   return lines;
 }
`

const stagedTests = ` <32>✓<> cart.test.ts <2>(14 tests)<>
 <32>✓<> shipping.test.ts <2>(6 tests)<>
<2>╭───────────────┬────────────────────────╮<>
<2>│<> shipping.ts   <2>│<> <32>████████████████<>  100% <2>│<>
<2>│<> summary.ts    <2>│<> <33>█████████████▌<2>░░<>   85% <2>│<>
<2>╰───────────────┴────────────────────────╯<>
 <1;30;42> PASS <> 20 passed
`

const stagedGlyphs = `┌─┬─┐ ┏━┳━┓ ╔═╦═╗ ╭─╮ ╓─╥╖ ▁▂▃▄▅▆▇█ ▖▚▟
├─┼─┤ ┣━╋━┫ ╠═╬═╣ │╳│ ╟─╫╢ ░▒▓ ┄┄┈┈ ⣿⡇
└─┴─┘ ┗━┻━┛ ╚═╩═╝ ╰─╯ ╙─╨╜ <7> main <>` + "\ue0b0" + `
|日本語|😀👩‍💻|é|Привет|
|123456|1234|1|123456|
<1>bold<> <3>italic<> <9>struck<> <4>under<> <4:2>double<> <4:3;58;5;1>curly<>
<38;2;255;120;0>true colour<> <48;5;57;97> 256 <>
`

const stagedPage = `<!doctype html><meta charset="utf-8"><title>Your cart</title><style>
body { margin: 0; padding: 22px 30px; font: 14px/1.4 "Liberation Sans", sans-serif; color: #2a2622; background: #faf7f2 }
h1 { margin: 0 0 10px; font-size: 21px } small { display: block; color: #847a6e } b { margin-left: auto }
p { display: flex; gap: 14px; align-items: center; margin: 0; padding: 10px 0; border-bottom: 1px solid #e9e2d7 }
i { width: 42px; height: 42px; border-radius: 9px; font: 23px/42px sans-serif; text-align: center; background: #f0e7d8 }
div { height: 7px; margin: 8px 0 18px; border-radius: 4px; background: linear-gradient(90deg, #3f8f62 83%, #e5ddd0 0) }
button { width: 100%; padding: 11px; font: inherit; font-weight: 700; color: #fff; background: #2a2622; border: 0; border-radius: 8px }
</style><h1>Your cart</h1>
<p><i>☕</i><span>Stoneware mug<small>Two, in moss</small></span><b>$38.00</b>
<p><i>🍵</i><span>First-flush sencha<small>100 g tin</small></span><b>$24.00</b></p>
<br><strong>$13.00</strong> more for free shipping<div></div><button>Check out</button>`
