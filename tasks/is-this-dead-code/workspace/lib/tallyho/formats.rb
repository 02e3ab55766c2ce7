module Tallyho
  module Formats
    ALIASES = { "bacs" => "fixed_width", "mt940" => "tagged", "csv" => "comma" }.freeze

    def self.parser_for(feed)
      layout = refine(ALIASES.fetch(feed.format, feed.format), feed)
      Parsers.const_get(Inflect.camel("#{layout}_parser")).new(feed)
    end

    def self.refine(layout, feed)
      layout == "comma" && feed.decimal == "," ? "semicolon" : layout
    end
  end
end
