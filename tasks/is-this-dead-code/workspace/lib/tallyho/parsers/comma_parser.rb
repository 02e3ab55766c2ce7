module Tallyho
  module Parsers
    class CommaParser < Base
      def parse(text)
        text.lines(chomp: true).drop(1).map { |line| payment(*line.split(",").values_at(1, 2)) }
      end
    end
  end
end
