module Tallyho
  module Parsers
    # TODO: remove once everyone has moved off the mainframe export
    class FixedWidthParser < Base
      def parse(text)
        text.lines.grep(/\A99/).map { |line| Payment.new(line[13, 18].strip, Integer(line[2, 11], 10)) }
      end
    end
  end
end
