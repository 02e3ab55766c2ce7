module Tallyho
  module Parsers
    class TaggedParser < Base
      def parse(text)
        text.scan(/^:61:\d{6}C([\d.,]+).*\n:86:(.*)/).map { |amount, reference| payment(reference, amount) }
      end
    end
  end
end
