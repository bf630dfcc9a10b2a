package install

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

var errYAMLForm = errors.New("uses a form of YAML that cmux cannot edit safely, such as an alias or several documents")

// yamlFile edits YAML as text, at the places that the parser points to.
// Printing the parsed tree again would reformat the user's file.
type yamlFile struct {
	lines  []string
	data   any
	root   ast.Node
	filled placeholders
}

func (f *yamlFile) parse(text string) error {
	f.lines, f.data, f.root = strings.SplitAfter(text, "\n"), nil, nil
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strings.Contains(text, "\r") {
		return errors.New("has lines that end in a bare carriage return; save it with LF or CRLF line ends")
	}
	if !utf8.ValidString(text) {
		return errors.New("is not UTF-8 text")
	}
	file, err := parser.ParseBytes([]byte(text), 0)
	if err == nil {
		err = yaml.Unmarshal([]byte(text), &f.data)
	}
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return fmt.Errorf("line %d is not valid YAML (%s)", syntax.GetToken().Position.Line, syntax.GetMessage())
	} else if err != nil {
		return fmt.Errorf("is not valid YAML (%w)", err)
	}
	for _, doc := range file.Docs {
		if doc.Body != nil && f.root != nil {
			return errYAMLForm
		} else if doc.Body != nil {
			f.root = doc.Body
		}
	}
	return nil
}

func (f *yamlFile) text() string { return strings.Join(f.lines, "") }

func (f *yamlFile) value(path ...string) any {
	value := f.data
	for _, part := range path {
		if list, ok := value.([]any); ok {
			index, err := strconv.Atoi(part)
			if err != nil {
				return nil
			}
			value = list[index]
		} else {
			members, _ := value.(map[string]any)
			value = members[part]
		}
	}
	return value
}

// yamlChild is a member of a mapping or an item of a sequence.
type yamlChild struct {
	name string
	// start is its key or its dash; in a flow sequence, its first token.
	start *token.Token
	value ast.Node
}

// yamlParent is a mapping or a sequence.
type yamlParent struct {
	children []yamlChild
	list     bool
	// open and close are the brackets of the flow style, or nil.
	open, close *token.Token
}

func parentOf(node ast.Node) (p yamlParent, ok bool) {
	switch node := node.(type) {
	case *ast.MappingNode:
		for _, pair := range node.Values {
			key := pair.Key.GetToken()
			p.children = append(p.children, yamlChild{key.Value, key, pair.Value})
		}
		if node.IsFlowStyle {
			p.open, p.close = node.Start, node.End
		}
	case *ast.SequenceNode:
		p.list = true
		for i, value := range node.Values {
			start := value.GetToken()
			if !node.IsFlowStyle {
				start = node.Entries[i].Start
			}
			p.children = append(p.children, yamlChild{strconv.Itoa(i), start, value})
		}
		if node.IsFlowStyle {
			p.open, p.close = node.Start, node.End
		}
	default:
		return p, false
	}
	return p, true
}

func (p yamlParent) index(name string) int {
	return slices.IndexFunc(p.children, func(c yamlChild) bool { return c.name == name })
}

// add appends value to the list at path, making what is missing on the way.
func (f *yamlFile) add(value any, path ...string) error {
	node, inFlow := f.root, false
	var holder *token.Token
	var reached []string
	parent, ok := parentOf(node)
	for ; ok && len(path) > 0 && parent.index(path[0]) >= 0; path = path[1:] {
		child := parent.children[parent.index(path[0])]
		node, holder, inFlow = child.value, child.start, parent.open != nil
		parent, ok = parentOf(node)
		reached = append(reached, path[0])
	}
	value = []any{value}
	for _, key := range slices.Backward(path) {
		value = yaml.MapSlice{{Key: key, Value: value}}
	}
	_, null := node.(*ast.NullNode)
	switch {
	case node == nil:
		return f.insertBlock(value, len(f.lines), 0)
	case !null && (!ok || parent.list != (len(path) == 0)):
		return fmt.Errorf("line %d holds something other than the expected list or mapping", node.GetToken().Position.Line)
	case len(parent.children) == 0 && holder != nil && !inFlow:
		// "key:", "key: null" or "key: []" gets a block beneath it.
		line := holder.Position.Line - 1
		f.filled.add(reached, f.swapInline(line, ""))
		return f.insertBlock(value, line+1, holder.Position.Column+1)
	case parent.open != nil:
		if len(parent.children) == 0 {
			f.filled.add(reached, "")
		}
		return f.insertFlow(value, parent)
	case null:
		return errYAMLForm
	}
	last := parent.children[len(parent.children)-1]
	return f.insertBlock(value, f.blockEnd(last, parent.list), last.start.Position.Column-1)
}

// swapInline replaces what stands between a line's key and its comment.
func (f *yamlFile) swapInline(line int, text string) (old string) {
	key, rest, _ := strings.Cut(f.lines[line], ":")
	old, _, _ = strings.Cut(rest, " #")
	old = strings.TrimRight(old, " \r\n")
	f.lines[line] = key + ":" + text + rest[len(old):]
	return old
}

func (f *yamlFile) insertBlock(value any, before, indent int) error {
	block, err := yaml.MarshalWithOptions(value, yaml.IndentSequence(true))
	if err != nil {
		return err
	}
	margin := string(block[:len(block)-len(strings.TrimLeft(string(block), " "))])
	var lines []string
	for line := range strings.Lines(string(block)) {
		lines = append(lines, strings.Repeat(" ", indent)+strings.TrimPrefix(line, margin))
	}
	return f.reparse(strings.Join(slices.Insert(f.lines, before, lines...), ""))
}

func (f *yamlFile) insertFlow(value any, parent yamlParent) error {
	flow, err := yaml.MarshalWithOptions(value, yaml.JSON())
	if err != nil {
		return err
	}
	inner := strings.TrimSpace(string(flow))
	inner = inner[1 : len(inner)-1]
	before := parent.close.Prev
	for before.Type == token.CommentType {
		before = before.Prev
	}
	if len(parent.children) > 0 && before.Type != token.CollectEntryType {
		inner = ", " + inner
	}
	text, end := f.text(), f.offset(parent.close)
	if !strings.HasPrefix(text[end:], parent.close.Value) {
		return errYAMLForm // the parser miscounts columns after some characters
	}
	return f.reparse(text[:end] + inner + text[end:])
}

// remove deletes what is at path, with each parent that holds nothing else,
// not even a comment, up to a placeholder.
func (f *yamlFile) remove(path ...string) error {
	var from yamlParent
	var placeholder string
	index, above, key := -1, 0, 0
	node := f.root
	for depth, part := range path {
		parent, _ := parentOf(node)
		i := parent.index(part)
		if i < 0 {
			return errYAMLForm
		}
		line := parent.children[i].start.Position.Line - 1
		if text, theirs := f.filled.at(path[:depth]); theirs || index < 0 || len(parent.children) > 1 || f.hasComment(above, line, parent) {
			from, index, placeholder, key = parent, i, text, above
		}
		node, above = parent.children[i].value, line
	}
	child := from.children[index]
	if from.open == nil {
		if placeholder != "" && len(from.children) == 1 {
			f.swapInline(key, placeholder)
		}
		return f.reparse(strings.Join(slices.Delete(f.lines, child.start.Position.Line-1, f.blockEnd(child, from.list)), ""))
	}
	text, start, end := f.text(), f.offset(child.start), f.offset(from.close)
	if !strings.HasPrefix(text[end:], from.close.Value) {
		return errYAMLForm
	}
	if index+1 < len(from.children) {
		end = f.offset(from.children[index+1].start)
	} else if index > 0 {
		start = strings.LastIndex(text[:start], ",")
	}
	if start < 0 || start >= end {
		return errYAMLForm
	}
	return f.reparse(text[:start] + text[end:])
}

// hasComment looks between a key's line and that of its child in parent.
func (f *yamlFile) hasComment(key, child int, parent yamlParent) bool {
	if parent.open != nil {
		child++ // it may share the key's line, and the comment then follows both
	}
	return key < child && strings.Contains(strings.Join(f.lines[key:child], ""), "#")
}

func (f *yamlFile) reparse(text string) error {
	if f.parse(text) != nil {
		return errYAMLForm
	}
	return nil
}

// blockEnd returns the index of the line after a child's last.
func (f *yamlFile) blockEnd(child yamlChild, inList bool) int {
	end, margin := child.start.Position.Line, child.start.Position.Column-1
	for i := end; i < len(f.lines); i++ {
		content := strings.TrimLeft(f.lines[i], " ")
		indent := len(f.lines[i]) - len(content)
		// A key's list may stand at the key's own margin.
		ownList := !inList && indent == margin && strings.HasPrefix(content, "- ")
		switch {
		case strings.TrimSpace(content) == "", strings.HasPrefix(content, "#"):
		case indent > margin || ownList:
			end = i + 1
		default:
			return end
		}
	}
	return end
}

// offset returns a token's place in the text. Columns count characters.
func (f *yamlFile) offset(t *token.Token) int {
	above := strings.Join(f.lines[:min(t.Position.Line-1, len(f.lines))], "")
	rest := []rune(f.text()[len(above):])
	return len(above) + len(string(rest[:min(len(rest), max(t.Position.Column-1, 0))]))
}
