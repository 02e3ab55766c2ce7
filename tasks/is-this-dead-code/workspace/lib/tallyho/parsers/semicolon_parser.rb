module Tallyho
  module Parsers
    class SemicolonParser < Base
      def parse(text)
        rows = text.lines(chomp: true).drop(1).map { |line| line.split(";") }
        rows.map { |_date, _payer, reference, amount| payment(reference, amount) }
      end
    end
  end
end
