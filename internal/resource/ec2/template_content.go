package ec2

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Content is what a version of a launch template says. It is the SDK's whole type, so that a setting of which Fitout
// knows nothing is carried from an old group to its successor.
type Content struct {
	types.RequestLaunchTemplateData
}

// contentOf relies on EC2's types for a request and for an answer having the same field names.
func contentOf(source any) (content Content, err error) {
	text, err := json.Marshal(source)
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	return content, err
}

// Clone shares nothing with its original.
func (c Content) Clone() Content {
	clone, _ := contentOf(c) // Its own type always fits.
	return clone
}

// Script is the user data. What is not base64 is given as it is.
func (c Content) Script() string {
	decoded, err := base64.StdEncoding.DecodeString(aws.ToString(c.UserData))
	if err != nil {
		return aws.ToString(c.UserData)
	}
	return string(decoded)
}

// UserDataField is the field that stands for the user data.
const UserDataField = "UserData"

// Fields has every setting by its path, in a form that does not depend on the order of a list.
// User data often holds secrets, so only its size and hash show.
func (c Content) Fields() plan.Fields {
	fields, rest := plan.Fields{}, c.Clone()
	if script := c.Script(); script != "" {
		fields[UserDataField] = fmt.Sprintf("%d bytes, sha256 %.8x", len(script), sha256.Sum256([]byte(script)))
	}
	for _, specification := range c.TagSpecifications {
		for key, value := range TagsOf(specification.Tags) {
			fields[fmt.Sprintf("Tags.%s.%s", specification.ResourceType, key)] = value
		}
	}
	for _, mapping := range c.BlockDeviceMappings {
		device := "BlockDevices." + aws.ToString(mapping.DeviceName)
		mapping.DeviceName = nil
		flattenInto(fields, device, mapping)
	}
	slices.Sort(rest.SecurityGroupIds)
	for _, card := range rest.NetworkInterfaces {
		slices.Sort(card.Groups)
	}
	rest.UserData, rest.TagSpecifications, rest.BlockDeviceMappings = nil, nil, nil
	flattenInto(fields, "", rest)
	return fields
}

// Digest is the same for contents that say the same.
func (c Content) Digest() string {
	text, _ := json.Marshal(c.Fields()) // Text always encodes.
	return fmt.Sprintf("%.6x", sha256.Sum256(text))
}

func flattenInto(fields plan.Fields, path string, settings any) {
	var tree any
	text, _ := json.Marshal(settings) // The SDK's types are plain data.
	_ = json.Unmarshal(text, &tree)
	flatten(fields, path, tree)
}

func flatten(fields plan.Fields, path string, value any) {
	below := func(name string) string {
		if path == "" {
			return name
		}
		return path + "." + name
	}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			flatten(fields, below(name), member)
		}
	case []any:
		for i, item := range value {
			flatten(fields, below(strconv.Itoa(i)), item)
		}
	case string:
		fields.SetIfAny(path, value)
	case float64:
		fields[path] = strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		fields[path] = strconv.FormatBool(value)
	}
}
