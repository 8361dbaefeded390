package compat_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

const (
	descriptorFile = "protocol.json"
	protoSource    = "plugin/proto/backend.proto"
)

func checkProtocol(t *testing.T, r release, p product) {
	host := startPlugin(t, filepath.Join(p.bin, "szplugin"))
	today := host.servedDescriptor()
	if r.recording {
		recordDescriptor(t, r, today)
	}
	released, err := loadDescriptor(r.path(descriptorFile))
	must(t, err)
	reportBreaks(t, protocolBreaks(released, today))
	reportBreaks(t, protoSourceBreaks(released, string(read(t, filepath.Join(p.source, protoSource)))))

	host.service = released.Services().ByName(serviceName.Name())
	t.Run("spec-flags", func(t *testing.T) { checkSpecFlags(t, r, p, host) })
	t.Run("released-host", func(t *testing.T) { checkCompile(t, host) })
	t.Run("released-plugin", func(t *testing.T) { checkReleasedPlugin(t, r, p) })
}

func recordDescriptor(t *testing.T, r release, file protoreflect.FileDescriptor) {
	data, err := protojson.Marshal(protodesc.ToFileDescriptorProto(file))
	must(t, err)
	var indented bytes.Buffer // protojson's own spacing is unstable on purpose
	must(t, json.Indent(&indented, append(data, '\n'), "", "  "))
	must(t, r.write(descriptorFile, indented.Bytes()))
}

func loadDescriptor(path string) (protoreflect.FileDescriptor, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file descriptorpb.FileDescriptorProto
	if err := protojson.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	return protodesc.NewFile(&file, nil)
}

// declarations returns each method, field and enum value as a .proto file writes it, by its full name.
func declarations(file protoreflect.FileDescriptor) map[protoreflect.FullName]string {
	all := map[protoreflect.FullName]string{}
	stream := map[bool]string{true: "stream "}
	for i := range file.Services().Len() {
		methods := file.Services().Get(i).Methods()
		for j := range methods.Len() {
			m := methods.Get(j)
			all[m.FullName()] = fmt.Sprintf("rpc %s(%s%s) returns (%s%s)", m.Name(),
				stream[m.IsStreamingClient()], m.Input().Name(), stream[m.IsStreamingServer()], m.Output().Name())
		}
	}
	addTypes(all, file.Messages(), file.Enums())
	return all
}

func addTypes(all map[protoreflect.FullName]string, messages protoreflect.MessageDescriptors,
	enums protoreflect.EnumDescriptors,
) {
	for i := range enums.Len() {
		values := enums.Get(i).Values()
		for j := range values.Len() {
			all[values.Get(j).FullName()] = fmt.Sprintf("%s = %d", values.Get(j).Name(), values.Get(j).Number())
		}
	}
	for i := range messages.Len() {
		message := messages.Get(i)
		if message.IsMapEntry() {
			continue
		}
		for j := range message.Fields().Len() {
			field := message.Fields().Get(j)
			all[field.FullName()] = fmt.Sprintf("%s %s = %d", fieldType(field), field.Name(), field.Number())
		}
		addTypes(all, message.Messages(), message.Enums())
	}
}

func fieldType(field protoreflect.FieldDescriptor) string {
	name := field.Kind().String()
	switch {
	case field.IsMap():
		return fmt.Sprintf("map<%s, %s>", fieldType(field.MapKey()), fieldType(field.MapValue()))
	case field.Message() != nil:
		name = string(field.Message().Name())
	case field.Enum() != nil:
		name = string(field.Enum().Name())
	}
	if field.IsList() {
		return "repeated " + name
	}
	return name
}

// protocolBreaks counts a new name as a break too: it changes the code that plugins generate.
func protocolBreaks(released, today protoreflect.FileDescriptor) (breaks []string) {
	now := declarations(today)
	for name, was := range declarations(released) {
		if is, ok := now[name]; !ok {
			breaks = append(breaks, fmt.Sprintf("%s is gone", name))
		} else if is != was {
			breaks = append(breaks, fmt.Sprintf("%s was %q, and is %q", name, was, is))
		}
	}
	slices.Sort(breaks)
	return breaks
}

// protoSourceBreaks checks the file that plugins in other languages are generated from.
func protoSourceBreaks(released protoreflect.FileDescriptor, source string) (breaks []string) {
	for name, was := range declarations(released) {
		block := regexp.MustCompile(`(?ms)^(message|service) ` + string(name.Parent().Name()) + ` \{.*?^\}`)
		scope := source // for what is nested, or in an enum
		if found := block.FindString(source); found != "" {
			scope = found
		}
		if !regexp.MustCompile(`(?m)^\s*(optional )?` + regexp.QuoteMeta(was) + `\s*[;\[{]`).MatchString(scope) {
			breaks = append(breaks, fmt.Sprintf("%s: %s lacks %q", protoSource, name.Parent(), was))
		}
	}
	slices.Sort(breaks)
	return breaks
}

// checkSpecFlags checks the words that may follow "sz" in a SPEC, which are most of szc's flags.
func checkSpecFlags(t *testing.T, r release, p product, host *releasedHost) {
	refusal := func(spec string) string {
		return host.call(t, "Identify", fields{"args": strings.Fields(spec)}).text("error")
	}
	released := stored(t, r, "spec-flags.json", func() (accepted []string) {
		options := newCommand(t, p, "szc").describe()
		for _, name := range slices.Sorted(maps.Keys(options)) {
			spec := "-" + name
			if options[name].Flag == valuedFlag {
				spec += " " + sampleValue(name)
			}
			if refusal(spec) == "" {
				accepted = append(accepted, spec)
			}
		}
		return accepted
	})
	for _, spec := range released {
		if message := refusal(spec); message != "" {
			t.Errorf("szplugin refuses %q: %s", spec, message)
		}
	}
	if refusal("-no-such-flag") == "" {
		t.Error("szplugin accepts any flag")
	}
}
