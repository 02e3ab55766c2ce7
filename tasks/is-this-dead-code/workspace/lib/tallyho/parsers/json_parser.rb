module Tallyho
  module Parsers
    class JsonParser < Base
      def parse(text)
        JSON.parse(text).fetch("credits").map { |credit| payment(credit["memo"], credit["amount"]) }
      end
    end
  end
end
