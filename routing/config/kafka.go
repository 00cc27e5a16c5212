package config

import "go.yaml.in/yaml/v3"

func (p *parser) kafka(n *yaml.Node) KafkaSource {
	f := p.fields(n, "namespace", "tableName", "topic", "properties", "options")
	p.need(n, f, "namespace", "tableName", "topic", "properties")
	source := KafkaSource{
		Namespace: p.name(f["namespace"], "namespace"), Table: p.name(f["tableName"], "table"), Topic: p.text(f["topic"]),
		Properties: map[string]string{},
	}
	for _, e := range p.entries(f["properties"]) {
		source.Properties[e.name] = p.text(e.value)
	}
	if options := p.resolve(f["options"], yaml.MappingNode, "keys with values"); options != nil {
		known := p.fields(options, "format", "schema", "fields", "timeZone")
		if format := p.text(known["format"]); format != "" && format != "json" && format != "avro" {
			p.fail(known["format"], "format is either json or avro")
		}
		if err := options.Decode(&source.Options); err != nil {
			p.fail(options, "%v", err)
		}
	}
	return source
}
