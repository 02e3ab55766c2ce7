module Tallyho
  Feed = Struct.new(:name, :format, :decimal, :open, keyword_init: true)

  module Feeds
    FILE = File.expand_path("../../config/feeds.yml", __dir__)

    def self.fetch(key)
      @all ||= YAML.safe_load_file(FILE, aliases: true, symbolize_names: true).except(:defaults)
      Feed.new(**@all.fetch(key.to_sym))
    end
  end
end
