module Tallyho
  module Inflect
    def self.camel(words) = words.split("_").map(&:capitalize).join
  end
end
